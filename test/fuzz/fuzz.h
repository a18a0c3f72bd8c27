/* What the fuzz targets share. maint/fuzz builds and runs them. */
#ifndef TT_TEST_FUZZ_H
#define TT_TEST_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/common/base/file_io.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "It is not true that %s.\n", what);
    abort();
}

/* A descriptor of a file with no name. */
static inline int file_holding(const void *bytes, size_t size)
{
    int fd = memfd_create("input", 0);
    require(fd >= 0 && tt_write_at(fd, bytes, size, 0), "a file can be made");
    return fd;
}

/* A path that lasts until the next call. */
static inline const char *path_of(int fd)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

/* Reads to a text's end, so that the sanitizer sees it. */
static inline void touch(const char *text)
{
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

/* Reads all of a log in any format, anonymizes it, and converts it to both formats. */
void use_log(const uint8_t *data, size_t size);

#endif
