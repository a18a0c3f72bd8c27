#include "logutils/util/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_all(struct tt_buffer *text, int fd, size_t most)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && (uint64_t)status.st_size > most)
        return EFBIG;
    char piece[1 << 16];
    for (ssize_t size; (size = read(fd, piece, sizeof piece));) {
        if (size < 0)
            return errno;
        tt_put_bytes(text, piece, (size_t)size);
        if (text->size > most || text->failed)
            return text->failed ? ENOMEM : EFBIG;
    }
    tt_put_bytes(text, "", 1);
    return text->failed ? ENOMEM : 0;
}

bool tt_read_text_file(struct tt_buffer *text, const char *path, size_t most)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    int problem = read_all(text, fd, most);
    close(fd);
    errno = problem;
    return !problem;
}
