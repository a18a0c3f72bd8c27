/* The timeline module: what each rank did when. It wraps nothing, and listens to the others. */
#include <telltale/interpose.h>

#include "modules/timeline/bins.h"

enum { LEAST_WIDTH_IN_NANOSECONDS = 10 * 1000 * 1000 };

static const struct telltale_counter counters[] = {TT_TIMELINE_COUNTERS(TELLTALE_ROW)};

static struct telltale_table table = {
    .name = "bins",
    .help = "A process's time and traffic, in bins of equal width.",
    TELLTALE_COUNTERS(counters),
};

static struct telltale_module module;

static int64_t first_width(void)
{
    int64_t width = 1;
    while (telltale_nanoseconds(width) < LEAST_WIDTH_IN_NANOSECONDS && width < INT32_MAX)
        width *= 2;
    return width;
}

static bool is_file_call(const struct telltale_call *call)
{
    enum telltale_call_kind kind = call->function->kind;
    return kind >= TELLTALE_CALL_FILE_READ && kind <= TELLTALE_CALL_FILE_META;
}

static int64_t time_of(const struct telltale_call *call)
{
    return (call->end - call->start) * call->weight;
}

/* For a thread's first call, one that spans bins, and one that lies past the last. */
static __attribute__((noinline)) void add_slowly(const struct telltale_call *call,
                                                 struct tt_timeline **kept)
{
    if (!*kept) {
        telltale_name name = telltale_intern_essential("<timeline>");
        *kept = telltale_record_or_overflow(call->thread, &table, name);
    }
    struct tt_timeline *timeline = *kept;
    if (!timeline->width) { /* new, or cleared by a fork */
        timeline->start = telltale_process()->first_tick;
        timeline->width = first_width();
    }
    int64_t start = call->start, end = call->end;
    tt_timeline_reach(timeline, end);
    if (is_file_call(call)) {
        tt_timeline_spread(timeline, timeline->io_time, start, end, time_of(call));
        tt_timeline_spread(timeline, timeline->read, start, end, call->bytes_in);
        tt_timeline_spread(timeline, timeline->written, start, end, call->bytes_out);
    } else {
        tt_timeline_spread(timeline, timeline->mpi_time, start, end, time_of(call));
        tt_timeline_spread(timeline, timeline->sent, start, end, call->bytes_out);
    }
}

/* The bin that holds the whole call, or a number past the last. */
static uint64_t only_bin(const struct tt_timeline *timeline, const struct telltale_call *call)
{
    if (TELLTALE_RARELY(!timeline || !timeline->width))
        return TT_TIMELINE_BINS;
    int shift = __builtin_ctzll((uint64_t)timeline->width);
    uint64_t first = (uint64_t)(call->start - timeline->start) >> shift;
    uint64_t last = (uint64_t)(call->end - timeline->start) >> shift;
    return first == last ? last : TT_TIMELINE_BINS;
}

TELLTALE_INLINE void add(const struct telltale_call *call, struct tt_timeline **kept)
{
    struct tt_timeline *timeline = *kept;
    uint64_t bin = only_bin(timeline, call);
    if (TELLTALE_RARELY(bin >= TT_TIMELINE_BINS)) {
        add_slowly(call, kept);
        return;
    }
    /* Each row is another cache line, so one that gains nothing is left alone. */
    bool on_file = is_file_call(call);
    (on_file ? timeline->io_time : timeline->mpi_time)[bin] += time_of(call);
    if (call->bytes_out)
        (on_file ? timeline->written : timeline->sent)[bin] += call->bytes_out;
    if (on_file && call->bytes_in)
        timeline->read[bin] += call->bytes_in;
}

/* I/O beneath MPI is part of that call, whose own event tells its time and bytes. */
static __attribute__((noinline)) void after_any_call(const struct telltale_call *call)
{
    if (call->layer != TELLTALE_LAYER_MPI && telltale_is_beneath(call, TELLTALE_LAYER_MPI))
        return;
    struct tt_timeline **kept = telltale_call_state(call, &module);
    if (kept)
        add(call, kept);
}

/* The usual call needs no function's help, and so no registers saved. */
static void after_call(const struct telltale_call *call)
{
    struct tt_timeline **kept = call->thread->states[module.core_index];
    if (kept && (call->layer == TELLTALE_LAYER_MPI || !telltale_may_be_beneath(TELLTALE_LAYER_MPI)))
        add(call, kept);
    else
        after_any_call(call);
}

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .version = 1,
    .name = "TIMELINE",
    .help = "MPI time, I/O time and bytes of each rank against time.",
    .layers = 1U << TELLTALE_LAYER_MPI | 1U << TELLTALE_LAYER_POSIX | 1U << TELLTALE_LAYER_STDIO,
    .tables = (struct telltale_table *const[]){&table, NULL},
    .thread_state_size = sizeof(struct tt_timeline *),
    .after_call = after_call,
};
TELLTALE_MODULE(module);
