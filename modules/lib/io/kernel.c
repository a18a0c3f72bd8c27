/* The I/O modules' own system calls. */
#include "modules/lib/io/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <telltale/interpose.h>

/* Returns the negated error number on failure, as the kernel does. */
static long ask_fully(long number, long first, long second, long third, long fourth, long fifth)
{
    if (!telltale_system_calls_begin())
        return -EPERM;
    int saved = errno;
    long result = syscall(number, first, second, third, fourth, fifth, 0L);
    if (result == -1)
        result = -errno;
    errno = saved;
    telltale_system_calls_end();
    return result;
}

static long ask(long number, long first, long second, long third, long fourth)
{
    return ask_fully(number, first, second, third, fourth, 0);
}

int64_t tt_kernel_offset(int descriptor)
{
    long offset = ask(SYS_lseek, descriptor, 0, SEEK_CUR, 0);
    return offset < 0 ? -1 : offset;
}

int64_t tt_kernel_size(int descriptor)
{
    struct stat status = {0};
    return ask(SYS_fstat, descriptor, (long)&status, 0, 0) < 0 ? -1 : status.st_size;
}

int tt_kernel_status_flags(int descriptor)
{
    long flags = ask(SYS_fcntl, descriptor, F_GETFL, 0, 0);
    return flags < 0 ? -1 : (int)flags;
}

int64_t tt_kernel_block_size(const char *path)
{
    struct statfs status = {0};
    return ask(SYS_statfs, (long)path, (long)&status, 0, 0) < 0 ? -1 : status.f_bsize;
}

int64_t tt_kernel_cached_block_size(const char *path)
{
#ifdef STATX_TYPE
    struct statx status = {0};
    if (ask_fully(SYS_statx, AT_FDCWD, (long)path, AT_STATX_DONT_SYNC, 0, (long)&status) == 0)
        return status.stx_blksize;
#else
    (void)path;
#endif
    return -1;
}

size_t tt_kernel_working_directory(char *path, size_t capacity)
{
    long size = ask(SYS_getcwd, (long)path, (long)capacity, 0, 0);
    if (size == -ERANGE || size == -ENAMETOOLONG)
        return capacity;
    return size > 1 && path[0] == '/' ? (size_t)size - 1 : 0;
}

/* Writes "/proc/self/fd/N" backwards from `end`, and returns where it starts. */
static const char *descriptor_link(char *end, unsigned descriptor)
{
    static const char folder[] = "/proc/self/fd/";
    *--end = '\0';
    do
        *--end = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    return memcpy(end - (sizeof folder - 1), folder, sizeof folder - 1);
}

size_t tt_kernel_descriptor_path(int descriptor, char *path, size_t capacity)
{
    static const char in_memory[] = "/memfd:", deleted[] = " (deleted)";
    char buffer[32];
    const char *link = descriptor_link(buffer + sizeof buffer, (unsigned)descriptor);
    long result = ask(SYS_readlinkat, AT_FDCWD, (long)link, (long)path, (long)capacity);
    if (result <= 0 || path[0] != '/')
        return 0;
    size_t length = (size_t)result;
    if (length == capacity || length <= strlen(deleted) ||
        memcmp(path + length - strlen(deleted), deleted, strlen(deleted)) != 0)
        return length;
    return memcmp(path, in_memory, strlen(in_memory)) == 0 ? 0 : length - strlen(deleted);
}

int tt_kernel_mark(const char *path)
{
    long descriptor = ask(SYS_openat, AT_FDCWD, (long)path, O_PATH | O_CLOEXEC, 0);
    return descriptor < 0 ? -1 : (int)descriptor;
}

void tt_kernel_close(int descriptor)
{
    ask(SYS_close, descriptor, 0, 0, 0);
}

void *tt_kernel_map(size_t size)
{
    long address =
        ask_fully(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (address < 0)
        return NULL;
    telltale_ignore_races((void *)address, size);
    return (void *)address;
}

void tt_kernel_unmap(void *memory, size_t size)
{
    ask(SYS_munmap, (long)memory, (long)size, 0, 0);
}

size_t tt_kernel_read_file(const char *path, char *text, size_t capacity)
{
    long descriptor = ask(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0);
    if (descriptor < 0)
        return 0;
    size_t length = 0;
    long count = 0;
    do {
        count = ask(SYS_read, descriptor, (long)(text + length), (long)(capacity - length), 0);
        length += count > 0 ? (size_t)count : 0;
    } while (length < capacity && (count > 0 || count == -EINTR));
    tt_kernel_close((int)descriptor);
    return count < 0 ? 0 : length;
}
