/* Counts any read or write: also one that failed, lies beneath MPI, or needs the kernel's help. */
#include "modules/posix/access.h"
#include "runtime/common/base/kernel.h"

/* Whether only the kernel knows where the access fell. */
static bool offset_is_hidden(const struct tt_descriptor *entry, const struct tt_access *access,
                             enum tt_direction direction)
{
    bool appended = direction == TT_WRITE &&
                    (TELLTALE_LOAD_RELAXED(entry->appends) || access->appends) && access->size;
    return appended ||
           (access->offset == TT_AT_POSITION && TELLTALE_LOAD_RELAXED(entry->shares_offset));
}

/* Where the access began, by the kernel's rules. */
static int64_t true_offset(const struct tt_posix_call *call, const struct tt_access *access,
                           enum tt_direction direction)
{
    if (offset_is_hidden(call->entry, access, direction)) {
        /* Linux appends even a positioned write, and leaves the position alone. */
        bool moves = access->offset == TT_AT_POSITION;
        int64_t end = (moves ? tt_kernel_offset : tt_kernel_size)(call->descriptor);
        if (end >= access->size) {
            if (moves)
                TELLTALE_STORE_RELAXED(call->entry->offset, end);
            return end - access->size;
        }
    }
    return tt_take_offset(call->entry, access);
}

TELLTALE_INLINE void count(struct tt_posix_call *call, const struct tt_access *access,
                           enum tt_direction direction)
{
    struct tt_posix_record *record = tt_posix_record_of(call);
    struct tt_side side = tt_side_of(record, direction);
    if (tt_posix_is_in_mpi(call)) {
        record->time_in_mpi += access->time;
        *side.bytes_in_mpi += access->size > 0 ? access->size : 0;
    }
    if (access->size < 0) {
        record->errors++;
        *side.time += access->time;
        return;
    }
    tt_count_bytes(call, access, side, true_offset(call, access, direction));
    tt_count_time(&call->core, side, access->size, access->time);
}

void tt_posix_count_read(struct tt_posix_call *call, const struct tt_access *access)
{
    count(call, access, TT_READ);
}

void tt_posix_count_write(struct tt_posix_call *call, const struct tt_access *access)
{
    count(call, access, TT_WRITE);
}

void tt_posix_end_access(struct tt_posix_call *call, struct tt_access access,
                         enum tt_direction direction)
{
    access.time = telltale_stop_clock(&call->core);
    (direction == TT_WRITE ? tt_posix_count_write : tt_posix_count_read)(call, &access);
    telltale_leave(&call->core);
}
