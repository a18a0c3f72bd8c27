/* A perf event that samples one thread in user mode.
 *
 * Its mapping keeps it alive, so it holds no descriptor that the program could close or miss. A
 * forked child inherits neither. */
#ifndef TT_STACKS_RING_H
#define TT_STACKS_RING_H

#include <stddef.h>
#include <sys/types.h>

#include "modules/lib/system/perf.h"

struct tt_ring {
    struct perf_event_mmap_page *header; /* NULL while closed */
    size_t size;
};

/* `pages` of samples are 0 or a power of two. Unless `signal` is 0, the thread gets it with each
 * sample. Returns NULL, or why it failed. */
const char *tt_ring_open(struct tt_ring *ring, struct perf_event_attr attributes, pid_t thread,
                         size_t pages, int signal);
void tt_ring_close(struct tt_ring *ring);

#endif
