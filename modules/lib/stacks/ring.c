#include "modules/lib/stacks/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "modules/lib/system/files.h"

static bool send_signals(int descriptor, pid_t thread, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, thread};
    return syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
           syscall(SYS_fcntl, descriptor, F_SETSIG, signal) == 0 &&
           syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0;
}

const char *tt_ring_open(struct tt_ring *ring, struct perf_event_attr attributes, pid_t thread,
                         size_t pages, int signal)
{
    attributes.size = sizeof attributes;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return tt_perf_explain(errno);
    size_t size = (1 + pages) * (size_t)getpagesize();
    long mapped = -1;
    if (!signal || send_signals(descriptor, thread, signal))
        mapped = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0L);
    tt_file_close(descriptor);
    if (mapped == -1)
        return "the limit on locked memory leaves no room for a perf event";
    *ring = (struct tt_ring){(void *)mapped, size};
    return NULL;
}

void tt_ring_close(struct tt_ring *ring)
{
    if (ring->header)
        syscall(SYS_munmap, ring->header, ring->size);
    ring->header = NULL;
}
