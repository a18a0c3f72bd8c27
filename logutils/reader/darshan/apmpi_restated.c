/* APMPI in the shape of our own tables: a record for each rank and function, as the MPI module
 * makes them, and one for each process, which gives its host. */
#include <math.h>

#include "logutils/reader/darshan/apmpi.h"
#include "logutils/reader/darshan/tables.h"
#include "runtime/common/format/run_tables.h"

enum { DURATION_BINS = 8 };

/* clang-format off */
#define ESTIMATE .estimated_if = "MPI_ESTIMATED_CALLS"
#define COUNTERS(X) \
    X(calls, INTEGER, "MPI_CALLS", COUNT, SUM, "Calls made.", .role = TELLTALE_ROLE_CALLS) \
    X(errors, INTEGER, "MPI_ERRORS", COUNT, SUM, "Not kept by AutoPerf.") \
    X(sent, INTEGER, "MPI_BYTES_SENT", BYTES, SUM, "Bytes sent.", .role = TELLTALE_ROLE_BYTES_OUT, ESTIMATE) \
    X(received, INTEGER, "MPI_BYTES_RECEIVED", BYTES, SUM, "Bytes received.", .role = TELLTALE_ROLE_BYTES_IN, ESTIMATE) \
    X(time, DURATION, "MPI_F_TIME", SECONDS, SUM, "Time in the function.", .role = TELLTALE_ROLE_TIME) \
    X(shortest, DURATION, "MPI_F_MIN_TIME", SECONDS, MIN_NONZERO, "The shortest call.") \
    X(longest, DURATION, "MPI_F_MAX_TIME", SECONDS, MAX, "The longest call.") \
    X(sizes[TT_APMPI_SIZE_BINS], INTEGER, "MPI_SIZE_*", COUNT, SUM, "Calls by AutoPerf's number of bytes.", \
      .role = TELLTALE_ROLE_SIZE_HISTOGRAM, .labels = TT_APMPI_SIZE_LABELS) \
    X(durations[DURATION_BINS], INTEGER, "MPI_DURATION_*", COUNT, SUM, "Not kept by AutoPerf.", \
      .role = TELLTALE_ROLE_DURATION_HISTOGRAM, \
      .labels = "0_1US 1US_10US 10US_100US 100US_1MS 1MS_10MS 10MS_100MS 100MS_1S 1S_PLUS") \
    X(estimated, INTEGER, "MPI_ESTIMATED_CALLS", COUNT, SUM, "Calls whose bytes are those of the buffer, or not known by direction.") \
    X(class, TEXT, "MPI_CLASS", NONE, FIRST, "point-to-point, collective, one-sided or request.", .role = TELLTALE_ROLE_GROUP)
/* clang-format on */

struct function_values {
    COUNTERS(TT_DARSHAN_VALUE)
};
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};
static const struct telltale_table functions = {
    .name = "functions",
    .help = "The MPI functions that a rank called, from APMPI.",
    TELLTALE_COUNTERS(counters),
    .flags = TELLTALE_BY_HOST | TELLTALE_RESTATED,
    .digest_names = TT_APMPI_FUNCTIONS,
};

struct tt_schema *tt_apmpi_describe_functions(const struct tt_darshan_part *part,
                                              struct telltale_error *error)
{
    return tt_schema_cache_schema(part->log->cache, "MPI", 1, &functions, error);
}

/* The shares of AutoPerf's byte count that were sent and received, in halves: 2 is all of it. */
enum { UNKNOWN = -1 };
static const struct share {
    int sent, received;
    bool estimate;
} shares[] = {
    [TT_APMPI_NO_BYTES] = {0, 0, false},
    [TT_APMPI_UNMEASURED] = {UNKNOWN, UNKNOWN, false},
    [TT_APMPI_SENT] = {2, 0, false},
    [TT_APMPI_RECEIVED] = {0, 2, false},
    [TT_APMPI_POSTED] = {0, 2, true},
    [TT_APMPI_EACH_WAY] = {2, 2, false},
    [TT_APMPI_SENT_KNOWN] = {2, UNKNOWN, false},
    [TT_APMPI_RECEIVED_KNOWN] = {UNKNOWN, 2, false},
    [TT_APMPI_EXCHANGED] = {1, 1, true},
    [TT_APMPI_BROADCAST] = {0, 2, true},
};

/* `rounding` is 1 for one direction and 0 for the other, so that halves of an odd count add up. */
static int64_t share_of(int64_t bytes, int halves, int rounding)
{
    if (halves == UNKNOWN || bytes < 0)
        return TELLTALE_UNAVAILABLE;
    return halves == 1 ? bytes / 2 + bytes % 2 * rounding : halves / 2 * bytes;
}

static int64_t duration(const struct tt_darshan_walk *walk, size_t function, size_t which)
{
    double seconds = tt_darshan_real(walk, walk->stored,
                                     TT_APMPI_TIMES + function * TT_APMPI_TIME_WORDS + which);
    return seconds >= 0 && seconds < 4e9 ? llround(seconds * 1e9) : TELLTALE_UNAVAILABLE;
}

static void restate(struct tt_darshan_walk *walk, size_t index, const uint8_t *counts)
{
    const struct tt_apmpi_function *function = &tt_apmpi_functions[index];
    const struct share *share = &shares[function->bytes];
    struct function_values *values = (void *)walk->record.values;
    bool sized = tt_apmpi_is_sized(function);
    int64_t bytes = sized ? tt_darshan_integer(walk, counts, TT_APMPI_BYTES) : 0;
    values->calls = tt_darshan_value(walk, counts, TT_APMPI_CALLS, TELLTALE_INTEGER);
    values->errors.integer = TELLTALE_UNAVAILABLE;
    values->sent.integer = share_of(bytes, share->sent, 1);
    values->received.integer = share_of(bytes, share->received, 0);
    values->time.integer = duration(walk, index, TT_APMPI_TOTAL_TIME);
    values->shortest.integer = duration(walk, index, TT_APMPI_MIN_TIME);
    values->longest.integer = duration(walk, index, TT_APMPI_MAX_TIME);
    for (size_t bin = 0; bin < TT_APMPI_SIZE_BINS; bin++)
        values->sizes[bin].integer =
            sized ? tt_darshan_integer(walk, counts, TT_APMPI_SIZES + bin) : 0;
    for (size_t bin = 0; bin < DURATION_BINS; bin++)
        values->durations[bin].integer = TELLTALE_UNAVAILABLE;
    values->estimated.integer = share->estimate ? values->calls.integer : 0;
    values->class.text = function->class;
    walk->record.name = function->name;
    walk->record.foreign_id = 0;
}

/* The walk's `position` is the index of the next function, and `boundary` is the word at which that
 * function's counts start. */
bool tt_apmpi_next_function(struct tt_darshan_walk *walk)
{
    for (;;) {
        if (!walk->stored || walk->position == TT_APMPI_FUNCTIONS) {
            walk->stored = tt_apmpi_take_rank(walk);
            walk->position = walk->boundary = 0;
        }
        if (!walk->stored)
            return false;
        size_t index = walk->position++;
        const uint8_t *counts = walk->stored + walk->boundary * TT_DARSHAN_WORD;
        walk->boundary += tt_apmpi_count_words(&tt_apmpi_functions[index]);
        if (tt_darshan_integer(walk, counts, TT_APMPI_CALLS) != 0) {
            restate(walk, index, counts);
            return true;
        }
    }
}

struct tt_schema *tt_apmpi_describe_processes(const struct tt_darshan_part *part,
                                              struct telltale_error *error)
{
    return tt_schema_cache_schema(part->log->cache, TT_RUN_MODULE, TT_RUN_VERSION,
                                  &tt_process_table, error);
}

bool tt_apmpi_next_process(struct tt_darshan_walk *walk)
{
    if (!tt_apmpi_take_rank(walk))
        return false;
    tt_darshan_set_unavailable(&walk->record);
    walk->record.name = walk->part->log->program;
    walk->record.foreign_id = 0;
    return true;
}
