#include "modules/posix/recent.h"

struct tt_posix_state *tt_recent_states[1 << TT_RECENT_BITS];

void tt_recent_add(struct tt_posix_state *state, telltale_name name)
{
    if (!state->base.located) /* it is an overflow record's, and so of many files */
        return;
    if (!state->path_size) {
        state->name = name;
        state->path = telltale_name_text(name);
        /* Last, in case another thread forks and the child inherits this state. */
        __atomic_store_n(&state->path_size, strlen(state->path) + 1, __ATOMIC_RELEASE);
    }
    __atomic_store_n(tt_recent_slot(state->base.thread, state->path, state->path_size), state,
                     __ATOMIC_RELEASE);
}

void tt_recent_forget(void)
{
    for (size_t i = 0; i < 1 << TT_RECENT_BITS; i++)
        TELLTALE_STORE_RELAXED(tt_recent_states[i], NULL);
}
