#include "runtime/common/base/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <telltale/interpose.h>

long tt_guarded_syscall(long number, const long arguments[6])
{
    if (!telltale_system_calls_begin())
        return -EPERM;
    int saved = errno;
    long result = syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                          arguments[4], arguments[5]);
    if (result == -1)
        result = -errno;
    errno = saved;
    telltale_system_calls_end();
    return result;
}

static long with_errno(long result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

/* ---- Files ---- */

int tt_open_at(int folder, const char *path, int flags)
{
    return (int)with_errno(TT_SYSCALL(SYS_openat, folder, (long)path, flags | O_CLOEXEC, 0600));
}

long tt_read(int descriptor, void *buffer, size_t size)
{
    return with_errno(TT_SYSCALL(SYS_read, descriptor, (long)buffer, (long)size));
}

void tt_close(int descriptor)
{
    if (descriptor >= 0)
        TT_SYSCALL(SYS_close, descriptor);
}

size_t tt_read_text(const char *path, char *text, size_t size)
{
    int descriptor = tt_open(path, O_RDONLY);
    long got = descriptor < 0 ? 0 : tt_read(descriptor, text, size - 1);
    tt_close(descriptor);
    size_t length = got > 0 ? (size_t)got : 0;
    text[length] = '\0';
    return length;
}

size_t tt_read_file(const char *path, char *text, size_t capacity)
{
    int descriptor = tt_open(path, O_RDONLY);
    if (descriptor < 0)
        return 0;
    size_t length = 0;
    long count = 0;
    do {
        count = tt_read(descriptor, text + length, capacity - length);
        length += count > 0 ? (size_t)count : 0;
    } while (length < capacity && (count > 0 || (count < 0 && errno == EINTR)));
    tt_close(descriptor);
    return count < 0 ? 0 : length;
}

/* ---- Memory ---- */

void *tt_map(void *address, size_t size, int descriptor, size_t offset)
{
    int flags = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
    long mapped = TT_SYSCALL(SYS_mmap, (long)address, (long)size, PROT_READ | PROT_WRITE,
                             address ? flags | MAP_FIXED : flags, descriptor, (long)offset);
    if (with_errno(mapped) < 0)
        return NULL;
    telltale_ignore_races((void *)mapped, size);
    return (void *)mapped;
}

void tt_unmap(void *memory, size_t size)
{
    TT_SYSCALL(SYS_munmap, (long)memory, (long)size);
}

/* ---- Queries ---- */

int64_t tt_kernel_offset(int descriptor)
{
    long offset = TT_SYSCALL(SYS_lseek, descriptor, 0, SEEK_CUR);
    return offset < 0 ? -1 : offset;
}

int64_t tt_kernel_size(int descriptor)
{
    struct stat status = {0};
    return TT_SYSCALL(SYS_fstat, descriptor, (long)&status) < 0 ? -1 : status.st_size;
}

int tt_kernel_status_flags(int descriptor)
{
    long flags = TT_SYSCALL(SYS_fcntl, descriptor, F_GETFL);
    return flags < 0 ? -1 : (int)flags;
}

int64_t tt_kernel_block_size(const char *path)
{
    struct statfs status = {0};
    return TT_SYSCALL(SYS_statfs, (long)path, (long)&status) < 0 ? -1 : status.f_bsize;
}

int64_t tt_kernel_cached_block_size(const char *path)
{
#ifdef STATX_TYPE
    struct statx status = {0};
    if (TT_SYSCALL(SYS_statx, AT_FDCWD, (long)path, AT_STATX_DONT_SYNC, 0, (long)&status) == 0)
        return status.stx_blksize;
#else
    (void)path;
#endif
    return -1;
}

size_t tt_kernel_working_directory(char *path, size_t capacity)
{
    long size = TT_SYSCALL(SYS_getcwd, (long)path, (long)capacity);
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
    long result = TT_SYSCALL(SYS_readlinkat, AT_FDCWD, (long)link, (long)path, (long)capacity);
    if (result <= 0 || path[0] != '/')
        return 0;
    size_t length = (size_t)result;
    if (length == capacity || length <= strlen(deleted) ||
        memcmp(path + length - strlen(deleted), deleted, strlen(deleted)) != 0)
        return length;
    return memcmp(path, in_memory, strlen(in_memory)) == 0 ? 0 : length - strlen(deleted);
}
