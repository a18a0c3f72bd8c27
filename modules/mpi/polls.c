/* Estimates the time of polling functions, which can cost less than reading the clock.
 *
 * Calls are taken in blocks. One call at a random position in each block is timed, and stands for
 * the block. A block's size depends only on earlier calls, so the estimate has no bias, whatever
 * rhythm the application polls in. */
#include "modules/mpi/call.h"

enum {
    BLOCK = 32,
    EXACT_CALLS = 1024, /* too few to sample, and too few to cost anything */
    SLOW_NANOSECONDS = 2000,
    CALIBRATION_ROUNDS = 32,
};

/* The part of a measured duration that is the clock's own. An untimed call does not pay it. */
static int64_t clock_cost;

void tt_mpi_calibrate_polls(void)
{
    clock_cost = INT64_MAX;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        /* Over a few readings, since some counters advance in coarse steps. */
        int64_t start = telltale_now(), end = start;
        for (int reading = 0; reading < 8; reading++)
            end = telltale_now();
        if (end >= start && (end - start) / 8 < clock_cost)
            clock_cost = (end - start) / 8;
    }
}

static uint32_t next_block_size(const struct tt_mpi_record *record)
{
    bool slow = telltale_nanoseconds(record->time) > record->calls * SLOW_NANOSECONDS;
    bool exact = record->calls < EXACT_CALLS || telltale_wants_every_call(&tt_mpi_layer);
    return slow || exact ? 1 : BLOCK;
}

static void plan_block(struct tt_poll_sampler *sampler, uint32_t size)
{
    sampler->random = sampler->random * 1664525U + 1013904223U;
    uint32_t position = (uint32_t)((uint64_t)sampler->random * size >> 32);
    sampler->skip = sampler->tail + position;
    sampler->tail = size - 1 - position;
    sampler->weight = size;
}

void tt_mpi_add_sample(struct tt_mpi_call *call, struct tt_poll_sampler *sampler)
{
    struct telltale_call *event = &call->event;
    if (!sampler->weight)
        *sampler = (struct tt_poll_sampler){
            .weight = 1, .random = (uint32_t)event->start, .first = event->start};

    /* Invalidates the timeline's cached bin, so that it gets this event and marks its estimates. */
    if (sampler->weight > 1 && !sampler->has_sampled) {
        sampler->has_sampled = true;
        event->thread->sums[false].until = 0;
    }

    int64_t ticks = event->end - event->start;
    if (sampler->weight > 1)
        ticks = ticks > clock_cost ? ticks - clock_cost : 0;
    event->start = event->end - ticks;
    event->weight = sampler->weight;
    tt_mpi_add_duration(call->record, ticks, sampler->weight);

    /* One sample that was descheduled can exceed all the time there was. The record is held to
     * that, while the estimate keeps the excess so that errors still cancel. */
    int64_t elapsed = event->end - sampler->first;
    sampler->estimate += ticks * sampler->weight;
    int64_t total = sampler->estimate < elapsed ? sampler->estimate : elapsed;
    call->record->time += total - sampler->recorded;
    sampler->recorded = total;

    plan_block(sampler, next_block_size(call->record));
}
