/* The steps that the POSIX wrappers share. A wrapper begins a call, forwards it, and ends it; if
 * beginning returns false, it only forwards. */
#ifndef TT_POSIX_CALL_H
#define TT_POSIX_CALL_H

#include <sys/types.h>

#include "modules/io/descriptors.h"
#include "modules/io/libc.h"
#include "modules/posix/counters.h"

enum { TT_MEMORY_ALIGNMENT = 8 };
enum tt_direction { TT_READ, TT_WRITE };

/* What the access pattern needs to know of a thread's earlier calls on a file. */
struct tt_posix_state {
    struct tt_file_state base;
    int64_t last_byte[2]; /* by direction; 0 after an open or a close */
    struct tt_tally sizes, strides;
    enum tt_direction last_direction;
    /* Set by the first open: see recent.h. */
    telltale_name name;
    const char *path;
    size_t path_size;
};

struct tt_posix_call {
    struct telltale_call core;
    bool may_be_in_mpi; /* asked early, as the kernel pushes the answer out of the cache */
    int descriptor;
    struct tt_descriptor *entry; /* of a call on a descriptor */
    struct tt_posix_state *state;
};

extern struct telltale_module tt_posix_module __attribute__((visibility("hidden")));
extern const struct tt_file_table tt_posix_files;

/* Which count a call adds to. */
#define TT_COUNT(field) offsetof(struct tt_posix_record, field)

static inline struct tt_posix_record *tt_posix_record_of(const struct tt_posix_call *call)
{
    return call->state->base.record;
}

/* ---- Beginning ---- */

/* A call on a path, which is not read until the kernel has shown that it can be. */
bool tt_posix_begin(struct tt_posix_call *call, struct telltale_function *function);
bool tt_posix_begin_on(struct tt_posix_call *call, struct telltale_function *function,
                       int descriptor);

bool tt_posix_attach_slowly(struct tt_posix_call *call, int descriptor);

/* Points a call that has begun at the file of a descriptor, if its thread was the last to use it.
 */
TELLTALE_INLINE bool tt_posix_attach_again(struct tt_posix_call *call, struct tt_descriptor *entry,
                                           int descriptor)
{
    struct tt_file_state *state = __atomic_load_n(&entry->state, __ATOMIC_ACQUIRE);
    if (TELLTALE_RARELY(!state || state->thread != call->core.thread))
        return false;
    call->core.file = entry->file.name;
    call->descriptor = descriptor;
    call->entry = entry;
    call->state = (struct tt_posix_state *)state;
    return true;
}

/* The same for any descriptor, unless it is not recorded. */
static inline bool tt_posix_attach(struct tt_posix_call *call, int descriptor)
{
    struct tt_descriptor *entry = tt_descriptor_at(descriptor);
    return (entry && tt_descriptor_status(entry) == TT_RECORDED &&
            tt_posix_attach_again(call, entry, descriptor)) ||
           tt_posix_attach_slowly(call, descriptor);
}

/* ---- Ending in one step ---- */

void tt_posix_end_on(struct tt_posix_call *call, bool failed, size_t count);
void tt_posix_end_at(struct tt_posix_call *call, bool failed, size_t count, int folder,
                     const char *path);

/* ---- Ending in several: stop the clock, attach, account, and leave ---- */

/* These two point the call at a file. They return false if there is nothing to record. */
bool tt_posix_attach_file(struct tt_posix_call *call, const struct tt_file *file, int descriptor);
bool tt_posix_attach_path(struct tt_posix_call *call, bool failed, int folder, const char *path);

static inline bool tt_posix_is_in_mpi(const struct tt_posix_call *call)
{
    return call->may_be_in_mpi && telltale_enclosing_call(&call->core, TELLTALE_LAYER_MPI);
}

/* Adds the call's time, and 1 to that count or to the errors. Returns whether it succeeded. */
TELLTALE_INLINE bool tt_posix_account(struct tt_posix_call *call, bool failed, size_t count)
{
    struct tt_posix_record *record = tt_posix_record_of(call);
    int64_t time = call->core.end - call->core.start;
    enum telltale_call_kind kind = call->core.function->kind;
    if (kind == TELLTALE_CALL_FILE_META)
        record->meta_time += time;
    else if (kind == TELLTALE_CALL_FILE_WRITE)
        record->write_time += time;
    else
        record->read_time += time;
    if (tt_posix_is_in_mpi(call))
        record->time_in_mpi += time;
    ++*(int64_t *)((char *)record + (failed ? TT_COUNT(errors) : count));
    return !failed;
}

TELLTALE_INLINE void tt_posix_leave(struct tt_posix_call *call)
{
    if (!call->state)
        tt_discard_clock(&call->core);
    telltale_leave(&call->core);
}

/* ---- The quick steps, for the few functions that are worth a copy of them ----
 *
 * After the usual call they count first, and stop the clock last. The processor does that work
 * while it is still returning from the kernel, for which reading the clock would wait anyway. */

/* Tells the compiler what it cannot see through a call, so that it need not index by the layer. */
TELLTALE_INLINE struct telltale_call *tt_posix_event(struct tt_posix_call *call)
{
    if (call->core.layer != TELLTALE_LAYER_POSIX)
        __builtin_unreachable();
    return &call->core;
}

TELLTALE_INLINE bool tt_posix_enter(struct tt_posix_call *call, struct telltale_function *function)
{
    if (TELLTALE_RARELY(
            !telltale_enter(&call->core, &tt_posix_module, TELLTALE_LAYER_POSIX, function)))
        return false;
    call->may_be_in_mpi = telltale_may_be_beneath(TELLTALE_LAYER_MPI);
    return true;
}

TELLTALE_INLINE bool tt_posix_begin_quickly(struct tt_posix_call *call,
                                            struct telltale_function *function)
{
    if (TELLTALE_RARELY(!tt_posix_enter(call, function)))
        return false;
    call->state = NULL;
    telltale_start_clock(tt_posix_event(call));
    return true;
}

/* The rest of tt_posix_begin_on, for a call that has been entered. */
bool tt_posix_start_on(struct tt_posix_call *call, int descriptor);

TELLTALE_INLINE bool tt_posix_begin_on_quickly(struct tt_posix_call *call,
                                               struct telltale_function *function, int descriptor)
{
    struct tt_descriptor *entry = tt_descriptor_at(descriptor);
    if (TELLTALE_RARELY(!entry || tt_descriptor_status(entry) != TT_RECORDED))
        return tt_posix_begin_on(call, function, descriptor);
    if (TELLTALE_RARELY(!tt_posix_enter(call, function)))
        return false;
    if (TELLTALE_RARELY(!tt_posix_attach_again(call, entry, descriptor)))
        return tt_posix_start_on(call, descriptor);
    telltale_start_clock(tt_posix_event(call));
    return true;
}

/* Stops the clock. Returns a copy of the call that no store to a record can be thought to change.
 */
TELLTALE_INLINE struct telltale_call tt_posix_stop_quickly(struct tt_posix_call *call)
{
    telltale_stop_clock(&call->core);
    return (struct telltale_call){.thread = call->core.thread,
                                  .layer = TELLTALE_LAYER_POSIX,
                                  .weight = 1,
                                  .start = call->core.start,
                                  .end = call->core.end};
}

/* Ends an open or a close that succeeded outside MPI, and has been counted. */
TELLTALE_INLINE void tt_posix_end_quickly(struct tt_posix_call *call,
                                          struct tt_posix_record *record, int64_t *first_start,
                                          int64_t *last_end)
{
    struct telltale_call known = tt_posix_stop_quickly(call);
    record->meta_time += known.end - known.start;
    tt_stamp(first_start, last_end, &known);
    telltale_leave_quickly(&call->core, &known);
}

#endif
