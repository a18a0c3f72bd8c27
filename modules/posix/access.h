/* Counting one read or write: where it fell, its size, its place in the pattern, and its time. */
#ifndef TT_POSIX_ACCESS_H
#define TT_POSIX_ACCESS_H

#include "modules/posix/call.h"

/* In place of an offset: the descriptor's own, which the access moves. */
enum { TT_AT_POSITION = -1 };

struct tt_access {
    int64_t size;   /* the call's result: negative if it failed */
    int64_t offset; /* as the caller gave it */
    int64_t time;
    uintptr_t addresses; /* those of the buffers, or-ed together */
    bool appends;        /* even if the descriptor does not */
};

/* These count an access on the file that the call is attached to, once its clock is stopped. */
void tt_posix_count_read(struct tt_posix_call *call, const struct tt_access *access);
void tt_posix_count_write(struct tt_posix_call *call, const struct tt_access *access);

/* Marks the module as incomplete if a request of POSIX AIO has not given its result. */
void tt_requests_check(void);
void tt_requests_forked(void);

/* ---- The steps of counting ---- */

/* The counters of one direction. The compiler turns them into constant offsets. */
struct tt_side {
    enum tt_direction direction;
    int64_t *calls, *bytes, *bytes_in_mpi, *max_byte, *consecutive, *sequential, *sizes;
    int64_t *first_start, *last_end, *time, *max_time, *max_time_size;
};

TELLTALE_INLINE struct tt_side tt_side_of(struct tt_posix_record *of, enum tt_direction direction)
{
    // clang-format off
    if (direction == TT_READ)
        return (struct tt_side){
            TT_READ, &of->reads, &of->bytes_read, &of->bytes_read_in_mpi, &of->max_byte_read,
            &of->consecutive_reads, &of->sequential_reads, of->read_sizes, &of->read_start,
            &of->read_end, &of->read_time, &of->max_read_time, &of->max_read_time_size};
    return (struct tt_side){
        TT_WRITE, &of->writes, &of->bytes_written, &of->bytes_written_in_mpi, &of->max_byte_written,
        &of->consecutive_writes, &of->sequential_writes, of->write_sizes, &of->write_start,
        &of->write_end, &of->write_time, &of->max_write_time, &of->max_write_time_size};
    // clang-format on
}

/* Where an access began, unless only the kernel knows. It moves the position. */
TELLTALE_INLINE int64_t tt_take_offset(struct tt_descriptor *entry, const struct tt_access *access)
{
    return access->offset == TT_AT_POSITION
               ? __atomic_fetch_add(&entry->offset, access->size, __ATOMIC_RELAXED)
               : access->offset;
}

TELLTALE_INLINE bool tt_is_multiple(int64_t offset, int64_t block)
{
    if (TELLTALE_UNLIKELY(block & (block - 1)))
        return block == TELLTALE_UNAVAILABLE || offset % block == 0;
    return (offset & (block - 1)) == 0;
}

TELLTALE_INLINE void tt_count_pattern(struct tt_posix_state *state, struct tt_posix_record *record,
                                      struct tt_side side, int64_t offset, int64_t size)
{
    int64_t last_byte = state->last_byte[side.direction];
    if (TELLTALE_LIKELY(offset > last_byte)) {
        int64_t gap = offset - 1 - last_byte;
        *side.sequential += 1;
        *side.consecutive += !gap;
        if (TELLTALE_UNLIKELY(gap) && last_byte)
            tt_tally_add(&state->strides, &tt_posix_module, record->strides, record->stride_counts,
                         gap);
    }
    state->last_byte[side.direction] = offset + size - 1;
    if (TELLTALE_LIKELY(size))
        tt_raise(side.max_byte, offset + size - 1);
    record->file_not_aligned += !tt_is_multiple(offset, record->file_alignment);
    if (TELLTALE_UNLIKELY(state->last_direction != side.direction)) {
        record->switches += record->reads || record->writes;
        state->last_direction = side.direction;
    }
}

/* These two are for an access that succeeded. */
TELLTALE_INLINE void tt_count_bytes(struct tt_posix_call *call, const struct tt_access *access,
                                    struct tt_side side, int64_t offset)
{
    struct tt_posix_state *state = call->state;
    struct tt_posix_record *record = tt_posix_record_of(call);
    int64_t size = access->size;
    tt_count_pattern(state, record, side, offset, size);
    *side.calls += 1;
    *side.bytes += size;
    side.sizes[tt_size_bin(size)]++;
    tt_tally_add(&state->sizes, &tt_posix_module, record->sizes, record->size_counts, size);
    record->memory_not_aligned += access->addresses % TT_MEMORY_ALIGNMENT != 0;
    *(side.direction == TT_WRITE ? &call->core.bytes_out : &call->core.bytes_in) = size;
}

TELLTALE_INLINE void tt_count_time(const struct telltale_call *call, struct tt_side side,
                                   int64_t size, int64_t time)
{
    *side.time += time;
    tt_stamp(side.first_start, side.last_end, call);
    if (TELLTALE_UNLIKELY(time > *side.max_time)) {
        *side.max_time = time;
        *side.max_time_size = size;
    }
}

/* ---- Ending a call ---- */

/* Stops the clock, which gives the access its time, counts it, and leaves. */
void tt_posix_end_access(struct tt_posix_call *call, struct tt_access access,
                         enum tt_direction direction);

#endif
