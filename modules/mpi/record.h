/* The MPI module's counters, and what each thread keeps beside them. */
#ifndef TT_MPI_RECORD_H
#define TT_MPI_RECORD_H

#include "modules/lib/mpi/library.h"
#include "modules/mpi/functions.h"

enum { TT_MPI_SIZE_BINS = 6, TT_MPI_DURATION_BINS = 8 };

#define TT_SAMPLED .estimated_if = "MPI_UNTIMED_CALLS"

/* clang-format off */
#define TT_MPI_COUNTERS(X)                                                                         \
    X(calls, INTEGER, "MPI_CALLS", COUNT, SUM, "Calls made, failed ones included.",                \
      .role = TELLTALE_ROLE_CALLS)                                                                 \
    X(errors, INTEGER, "MPI_ERRORS", COUNT, SUM, "Calls that returned an error.")                  \
    X(sent, INTEGER, "MPI_BYTES_SENT", BYTES, SUM, "Payload that send buffers gave.",              \
      .role = TELLTALE_ROLE_BYTES_OUT)                                                             \
    X(received, INTEGER, "MPI_BYTES_RECEIVED", BYTES, SUM, "Payload that receive buffers got.",    \
      .role = TELLTALE_ROLE_BYTES_IN, .estimated_if = "MPI_UNMEASURED_RECEIVES")                   \
    X(time, DURATION, "MPI_F_TIME", SECONDS, SUM, "Time inside the function, over all threads.",   \
      .role = TELLTALE_ROLE_TIME, TT_SAMPLED)                                                      \
    X(shortest, DURATION, "MPI_F_MIN_TIME", SECONDS, MIN_NONZERO, "The shortest call.",            \
      TT_SAMPLED)                                                                                  \
    X(longest, DURATION, "MPI_F_MAX_TIME", SECONDS, MAX, "The longest call.", TT_SAMPLED)          \
    X(sizes[TT_MPI_SIZE_BINS], INTEGER, "MPI_SIZE_*", COUNT, SUM,                                  \
      "Transfers by the larger of bytes sent and received; a bin includes its upper edge.",        \
      .role = TELLTALE_ROLE_SIZE_HISTOGRAM, .estimated_if = "MPI_UNMEASURED_RECEIVES",             \
      .labels = "0_256 256_1K 1K_8K 8K_256K 256K_1M 1M_PLUS")                                      \
    X(durations[TT_MPI_DURATION_BINS], INTEGER, "MPI_DURATION_*", COUNT, SUM,                      \
      "Calls by duration.",                                                                        \
      .role = TELLTALE_ROLE_DURATION_HISTOGRAM, TT_SAMPLED,                                        \
      .labels = "0_1US 1US_10US 10US_100US 100US_1MS 1MS_10MS 10MS_100MS 100MS_1S 1S_PLUS")        \
    X(untimed, INTEGER, "MPI_UNTIMED_CALLS", COUNT, SUM,                                           \
      "Polls that a sample stands for, and calls that were made within another.")                  \
    X(unmeasured, INTEGER, "MPI_UNMEASURED_RECEIVES", COUNT, SUM,                                  \
      "Receives for which MPI gave no size, counted as full buffers or, if cancelled, as empty.")  \
    X(class, TEXT, "MPI_CLASS", NONE, FIRST,                                                       \
      "point-to-point, collective, one-sided, request or management.",                             \
      .role = TELLTALE_ROLE_GROUP)
/* clang-format on */

struct tt_mpi_record {
    TT_MPI_COUNTERS(TELLTALE_FIELD)
};

struct tt_mpi_function {
    struct telltale_function event;
    const char *class;
};

/* Chooses the calls of one polling function that are timed: see polls.c. */
struct tt_poll_sampler {
    uint32_t skip;    /* calls to let pass before the next timed one */
    uint32_t weight;  /* the size of that call's block */
    uint32_t tail;    /* calls in the block after it */
    uint32_t random;  /* the generator's state */
    int64_t first;    /* when the first call began */
    int64_t estimate; /* of the time in all calls */
    int64_t recorded; /* how much of that is in the record */
    bool has_sampled; /* a call has stood for others */
};

struct tt_mpi_thread {
    struct tt_mpi_record *records[TT_MPI_FUNCTIONS];
    struct tt_poll_sampler samplers[TT_MPI_POLLS];
    void *scratch;
    size_t scratch_size;
};

#pragma GCC visibility push(hidden)

extern struct telltale_module tt_mpi_module;
extern struct telltale_layer_info tt_mpi_layer __attribute__((visibility("hidden")));
extern struct telltale_layer_info tt_mpiio_layer __attribute__((visibility("hidden")));
extern struct tt_mpi_function tt_mpi_functions[TT_MPI_FUNCTIONS];
/* The upper edges of the duration histogram's bins, in ticks. The last is INT64_MAX. */
extern int64_t tt_mpi_duration_edges[TT_MPI_DURATION_BINS];

struct tt_mpi_record *tt_mpi_first_use(struct telltale_thread *thread, enum tt_mpi_id id);

/* Memory that lasts until the thread's next MPI call, so that a longjmp loses none; or NULL. */
void *tt_mpi_grow_scratch(struct tt_mpi_thread *state, size_t size);

#pragma GCC visibility pop

static inline void *tt_mpi_scratch(struct tt_mpi_thread *state, size_t size)
{
    return TELLTALE_UNLIKELY(size > state->scratch_size) ? tt_mpi_grow_scratch(state, size)
                                                         : state->scratch;
}

static inline int64_t *tt_mpi_size_bin(struct tt_mpi_record *record, int64_t sent, int64_t received)
{
    static const int64_t edges[TT_MPI_SIZE_BINS] = {256,       1 << 10, 8 << 10,
                                                    256 << 10, 1 << 20, INT64_MAX};
    int64_t size = sent > received ? sent : received;
    int bin = 0;
    while (TELLTALE_UNLIKELY(size > edges[bin]))
        bin++;
    return &record->sizes[bin];
}

/* Adds a call that stands for `weight` calls to the extremes and the histogram. */
static inline void tt_mpi_add_duration(struct tt_mpi_record *record, int64_t ticks, uint32_t weight)
{
    int bin = 0;
    while (TELLTALE_UNLIKELY(ticks > tt_mpi_duration_edges[bin]))
        bin++;
    record->durations[bin] += weight;
    if (TELLTALE_UNLIKELY(ticks > record->longest))
        record->longest = ticks;
    /* The unsigned comparison takes 0, which is "never", for the longest time of all. */
    if (TELLTALE_UNLIKELY((uint64_t)ticks <= (uint64_t)record->shortest - 1))
        record->shortest = ticks ? ticks : 1;
}

#endif
