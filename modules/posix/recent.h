/* The files that threads have lately opened, by path. Finding one here saves making its path
 * normal, and looking up its name, its record and its state in turn. */
#ifndef TT_POSIX_RECENT_H
#define TT_POSIX_RECENT_H

#include "modules/lib/io/path.h"
#include "modules/posix/call.h"

enum { TT_RECENT_BITS = 8 };
extern struct tt_posix_state *tt_recent_states[1 << TT_RECENT_BITS]
    __attribute__((visibility("hidden")));

/* After an open of the file with that name. */
void tt_recent_add(struct tt_posix_state *state, telltale_name name);
void tt_recent_forget(void);

TELLTALE_INLINE struct tt_posix_state **tt_recent_slot(const struct telltale_thread *thread,
                                                       const char *path, size_t size)
{
    return &tt_recent_states[tt_path_slot(path, size - 1, (uintptr_t)thread, TT_RECENT_BITS)];
}

TELLTALE_INLINE bool tt_recent_matches(const struct tt_posix_state *state,
                                       const struct telltale_thread *thread, const char *path,
                                       size_t size)
{
    return TELLTALE_LIKELY(state) && TELLTALE_LIKELY(state->base.thread == thread) &&
           TELLTALE_LIKELY(state->path_size == size) &&
           TELLTALE_LIKELY(tt_path_equals(state->path, path, size));
}

/* The thread's state for the file whose name is exactly `path`, or NULL. The first guess is the
 * file that the new descriptor's number stood for last. */
TELLTALE_INLINE struct tt_posix_state *tt_recent_find(const struct telltale_thread *thread,
                                                      const char *path,
                                                      const struct tt_descriptor *entry)
{
    size_t size = strlen(path) + 1;
    struct tt_posix_state *state = (void *)__atomic_load_n(&entry->state, __ATOMIC_ACQUIRE);
    if (tt_recent_matches(state, thread, path, size))
        return state;
    state = __atomic_load_n(tt_recent_slot(thread, path, size), __ATOMIC_ACQUIRE);
    return tt_recent_matches(state, thread, path, size) ? state : NULL;
}

#endif
