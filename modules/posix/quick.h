/* The quick steps, for the few functions that are worth a copy of them.
 *
 * A system call pushes its wrapper out of the processor's caches, so every line of code costs.
 * These steps begin only the plain call, and turn any other down before they have changed anything.
 * They work on `known`, a copy of the call whose address goes nowhere, and which the compiler can
 * therefore keep in registers. The call itself starts out whole, so the usual steps can end one
 * that fails or needs more. Whatever subscribers see must be set there too.
 *
 * Reading the clock waits for all that comes before it. So counting comes first, while the
 * processor is still returning from the kernel. Only an open stops the clock first: finding its
 * file takes one fetch after another, which can overlap what the program does next. */
#ifndef TT_POSIX_QUICK_H
#define TT_POSIX_QUICK_H

#include "modules/posix/call.h"

/* ---- Whether they serve ---- */

TELLTALE_INLINE bool tt_quick_serves(struct tt_posix_call *known,
                                     const struct telltale_function *function)
{
    *known = (struct tt_posix_call){0};
    return telltale_describe_plain(&known->core, &tt_posix_module, &tt_posix_layer, function);
}

TELLTALE_INLINE bool tt_quick_serves_on(struct tt_posix_call *known,
                                        const struct telltale_function *function, int descriptor)
{
    return TELLTALE_LIKELY(tt_quick_serves(known, function)) &&
           TELLTALE_LIKELY(tt_posix_attach_again(known, descriptor));
}

/* ---- Beginning and ending ---- */

TELLTALE_INLINE void tt_quick_begin(struct tt_posix_call *call, struct tt_posix_call *known)
{
    call->state = known->state;
    if (known->state) {
        call->descriptor = known->descriptor;
        call->entry = known->entry;
        call->record = known->record;
    }
    telltale_begin_plain(&call->core, &known->core);
}

/* Returns the call's duration. */
TELLTALE_INLINE int64_t tt_quick_stop_clock(struct tt_posix_call *call, struct tt_posix_call *known)
{
    int64_t time = telltale_stop_clock(&known->core);
    call->core.end = known->core.end;
    return time;
}

/* Ends an open or a close that succeeded, once it is counted and its clock is stopped. */
TELLTALE_INLINE void tt_quick_end(struct tt_posix_call *call, struct tt_posix_call *known,
                                  struct tt_posix_record *record, int64_t *first_start,
                                  int64_t *last_end)
{
    record->meta_time += known->core.end - known->core.start;
    tt_stamp(first_start, last_end, &known->core);
    telltale_leave_quickly(&call->core, &known->core);
}

#endif
