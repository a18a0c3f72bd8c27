#include "runtime/common/base/file_io.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

bool tt_size_allowed(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

bool tt_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    if (!tt_size_allowed(offset + size))
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written == 0)
            errno = ENOSPC;
        if (written <= 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool tt_read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            errno = ENODATA;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool tt_sync(int fd)
{
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOSYS;
}
