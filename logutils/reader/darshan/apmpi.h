/* The MPI functions that AutoPerf's module APMPI covers, and the stored form of its records. */
#ifndef TT_DARSHAN_APMPI_H
#define TT_DARSHAN_APMPI_H

#include "logutils/reader/darshan/reader.h"

#define TT_APMPI_MAGIC 0x41504D5049

/* The words after the rank in the region's first record. */
enum {
    TT_APMPI_MAGIC_WORD,
    TT_APMPI_SYNC_FLAG,
    TT_APMPI_VARIANCE,
    TT_APMPI_SYNC_VARIANCE,
    TT_APMPI_HEADER_WORDS
};

enum { TT_APMPI_FUNCTIONS = 74, TT_APMPI_SIZE_BINS = 6, TT_APMPI_SYNCED_FUNCTIONS = 16 };
#define TT_APMPI_SIZE_LABELS "0_256 256_1K 1K_8K 8K_256K 256K_1M 1M_PLUS"

/* The words after the rank in each rank's record. It starts with each function's counts, and goes
 * on with each one's times. */
enum { TT_APMPI_CALLS, TT_APMPI_BYTES, TT_APMPI_SIZES, TT_APMPI_SIZED_WORDS = TT_APMPI_SIZES + 6 };
enum { TT_APMPI_TOTAL_TIME, TT_APMPI_MIN_TIME, TT_APMPI_MAX_TIME, TT_APMPI_TIME_WORDS };
enum {
    TT_APMPI_TIMES = 396,
    TT_APMPI_SYNC_TIMES = TT_APMPI_TIMES + TT_APMPI_FUNCTIONS * TT_APMPI_TIME_WORDS,
    TT_APMPI_COMM_TIME = TT_APMPI_SYNC_TIMES + TT_APMPI_SYNCED_FUNCTIONS,
    TT_APMPI_COMM_SYNC_TIME,
    TT_APMPI_HOST,
    TT_APMPI_WORDS = TT_APMPI_HOST + TT_DARSHAN_HOST_SIZE / TT_DARSHAN_WORD
};

/* AutoPerf keeps one byte count for each function. This says which direction it counts. */
enum tt_apmpi_bytes {
    TT_APMPI_NO_BYTES,   /* none is kept, and nothing is moved */
    TT_APMPI_UNMEASURED, /* none is kept */
    TT_APMPI_SENT,       /* and nothing is received */
    TT_APMPI_RECEIVED,   /* and nothing is sent */
    TT_APMPI_POSTED,     /* the same, but it is the size of the buffers */
    TT_APMPI_EACH_WAY,
    TT_APMPI_SENT_KNOWN,     /* what is received is not known */
    TT_APMPI_RECEIVED_KNOWN, /* what is sent is not known */
    TT_APMPI_EXCHANGED,      /* the sum of both directions */
    TT_APMPI_BROADCAST,      /* sent by the root, and received by the others */
};

struct tt_apmpi_function {
    const char *name, *class; /* as the MPI module has them */
    enum tt_apmpi_bytes bytes;
    bool synced; /* AutoPerf can time the wait for other ranks before the call */
};
extern const struct tt_apmpi_function tt_apmpi_functions[TT_APMPI_FUNCTIONS];

static inline bool tt_apmpi_is_sized(const struct tt_apmpi_function *function)
{
    return function->bytes > TT_APMPI_UNMEASURED;
}

static inline size_t tt_apmpi_count_words(const struct tt_apmpi_function *function)
{
    return tt_apmpi_is_sized(function) ? TT_APMPI_SIZED_WORDS : 1;
}

/* Whether a word of a rank's record is one of its counters. */
static inline bool tt_apmpi_is_counter(size_t word, bool timed_syncs)
{
    return timed_syncs || word < TT_APMPI_SYNC_TIMES || word == TT_APMPI_COMM_TIME;
}

/* Takes the next rank's record, and sets the host of the walk's record. Or returns NULL. */
const uint8_t *tt_apmpi_take_rank(struct tt_darshan_walk *walk);

/* The views that restate the ranks' records as those of MPI functions and RUN processes. */
struct tt_schema *tt_apmpi_describe_functions(const struct tt_darshan_part *part,
                                              struct telltale_error *error);
bool tt_apmpi_next_function(struct tt_darshan_walk *walk);
struct tt_schema *tt_apmpi_describe_processes(const struct tt_darshan_part *part,
                                              struct telltale_error *error);
bool tt_apmpi_next_process(struct tt_darshan_walk *walk);

#endif
