/* Counts a read or a write: where it fell, its size, its place in the pattern, and its time. */
#include "modules/posix/access.h"

#include "modules/io/kernel.h"

/* The counters of one direction. The compiler turns them into constant offsets. */
struct side {
    enum tt_direction direction;
    int64_t *calls, *bytes, *bytes_in_mpi, *max_byte, *consecutive, *sequential, *sizes;
    int64_t *first_start, *last_end, *time, *max_time, *max_time_size;
};

/* Where the access began, by the kernel's rules. */
TELLTALE_INLINE int64_t true_offset(const struct tt_posix_call *call,
                                    const struct tt_access *access, enum tt_direction direction)
{
    struct tt_descriptor *entry = call->entry;
    bool appended =
        direction == TT_WRITE && (TELLTALE_PEEK(entry->appends) || access->appends) && access->size;
    if (access->offset != TT_AT_POSITION) {
        /* Linux appends even a positioned write, and leaves the position alone. */
        int64_t end = TELLTALE_RARELY(appended) ? tt_kernel_size(call->descriptor) : -1;
        return end >= access->size ? end - access->size : access->offset;
    }
    if (TELLTALE_RARELY(appended || TELLTALE_PEEK(entry->shares_offset))) {
        int64_t end = tt_kernel_offset(call->descriptor);
        if (end >= access->size) {
            TELLTALE_POKE(entry->offset, end);
            return end - access->size;
        }
    }
    return __atomic_fetch_add(&entry->offset, access->size, __ATOMIC_RELAXED);
}

TELLTALE_INLINE bool is_multiple(int64_t offset, int64_t block)
{
    if (TELLTALE_RARELY(block & (block - 1)))
        return block == TELLTALE_UNAVAILABLE || offset % block == 0;
    return (offset & (block - 1)) == 0;
}

TELLTALE_INLINE void count_pattern(struct tt_posix_state *state, struct side side, int64_t offset,
                                   int64_t size)
{
    struct tt_posix_record *record = state->base.record;
    int64_t last_byte = state->last_byte[side.direction];
    if (offset > last_byte) {
        int64_t gap = offset - 1 - last_byte;
        *side.sequential += 1;
        *side.consecutive += !gap;
        if (last_byte)
            tt_tally_add(&state->strides, &tt_posix_module, record->strides, record->stride_counts,
                         gap);
    }
    state->last_byte[side.direction] = offset + size - 1;
    if (size)
        tt_raise(side.max_byte, offset + size - 1);
    record->file_not_aligned += !is_multiple(offset, record->file_alignment);
    if (TELLTALE_RARELY(state->last_direction != side.direction)) {
        record->switches += record->reads || record->writes;
        state->last_direction = side.direction;
    }
}

TELLTALE_INLINE void count(struct tt_posix_call *call, const struct tt_access *access,
                           struct side side)
{
    struct tt_posix_record *record = tt_posix_record_of(call);
    int64_t size = access->size;
    *side.time += access->time;
    if (tt_posix_is_in_mpi(call)) {
        record->time_in_mpi += access->time;
        *side.bytes_in_mpi += size > 0 ? size : 0;
    }
    if (TELLTALE_RARELY(size < 0)) {
        record->errors++;
        return;
    }
    count_pattern(call->state, side, true_offset(call, access, side.direction), size);
    *side.calls += 1;
    *side.bytes += size;
    side.sizes[tt_size_bin(size)]++;
    tt_tally_add(&call->state->sizes, &tt_posix_module, record->sizes, record->size_counts, size);
    record->memory_not_aligned += access->addresses % TT_MEMORY_ALIGNMENT != 0;
    tt_stamp(side.first_start, side.last_end, &call->core);
    if (access->time > *side.max_time) {
        *side.max_time = access->time;
        *side.max_time_size = size;
    }
    *(side.direction == TT_WRITE ? &call->core.bytes_out : &call->core.bytes_in) = size;
}

void tt_posix_count_read(struct tt_posix_call *call, const struct tt_access *access)
{
    struct tt_posix_record *record = tt_posix_record_of(call);
    count(call, access,
          (struct side){TT_READ, &record->reads, &record->bytes_read, &record->bytes_read_in_mpi,
                        &record->max_byte_read, &record->consecutive_reads,
                        &record->sequential_reads, record->read_sizes, &record->read_start,
                        &record->read_end, &record->read_time, &record->max_read_time,
                        &record->max_read_time_size});
}

void tt_posix_count_write(struct tt_posix_call *call, const struct tt_access *access)
{
    struct tt_posix_record *record = tt_posix_record_of(call);
    count(call, access,
          (struct side){
              TT_WRITE, &record->writes, &record->bytes_written, &record->bytes_written_in_mpi,
              &record->max_byte_written, &record->consecutive_writes, &record->sequential_writes,
              record->write_sizes, &record->write_start, &record->write_end, &record->write_time,
              &record->max_write_time, &record->max_write_time_size});
}

/* Flat, because each call and return is dear just after a system call. */
__attribute__((flatten)) void tt_posix_end_read(struct tt_posix_call *call,
                                                struct tt_access *access)
{
    access->time = telltale_stop_clock(&call->core);
    tt_posix_count_read(call, access);
    telltale_leave(&call->core);
}

__attribute__((flatten)) void tt_posix_end_write(struct tt_posix_call *call,
                                                 struct tt_access *access)
{
    access->time = telltale_stop_clock(&call->core);
    tt_posix_count_write(call, access);
    telltale_leave(&call->core);
}
