/* Each thread's tree of call paths.
 *
 * Direct recursion stays in its path and any other goes deeper, so a path is open at most once and
 * the open ones are the current path and its parents. */
#ifndef TT_REGIONS_TREE_H
#define TT_REGIONS_TREE_H

#include <telltale/interpose.h>

#define TT_UNLESS_THROTTLED .estimated_if = "REGIONS_THROTTLED"

/* clang-format off */
#define TT_REGION_COUNTERS(X) \
    X(calls, INTEGER, "REGIONS_CALLS", COUNT, SUM, "Times that it was entered, recursion included.", .role = TELLTALE_ROLE_CALLS) \
    X(inclusive, DURATION, "REGIONS_F_INCLUSIVE_TIME", SECONDS, SUM, "Time in it and in the regions inside it.", .role = TELLTALE_ROLE_HEADLINE, TT_UNLESS_THROTTLED) \
    X(exclusive, DURATION, "REGIONS_F_EXCLUSIVE_TIME", SECONDS, SUM, "Time in it alone.", .role = TELLTALE_ROLE_TIME, TT_UNLESS_THROTTLED) \
    X(mpi, DURATION, "REGIONS_F_MPI_TIME", SECONDS, SUM, "The part of the inclusive time that was in MPI, without MPI-IO.", TT_UNLESS_THROTTLED) \
    X(io, DURATION, "REGIONS_F_IO_TIME", SECONDS, SUM, "The part that was in file I/O, with MPI-IO.", TT_UNLESS_THROTTLED) \
    X(throttled, INTEGER, "REGIONS_THROTTLED", COUNT, SUM, "Calls that were only counted; their time stays with the caller.") \
    X(open, INTEGER, "REGIONS_OPEN", COUNT, SUM, "Threads that were still in it at their end or the log's.") \
    X(missing_ends, INTEGER, "REGIONS_MISSING_ENDS", COUNT, SUM, "Times that the end of an outer region ended it.") \
    X(stray_ends, INTEGER, "REGIONS_STRAY_ENDS", COUNT, SUM, "Ends met in it that named no open region, and were ignored.")
struct tt_region_record { TT_REGION_COUNTERS(TELLTALE_FIELD) };
/* clang-format on */

enum { TT_PATH_BUCKET_BITS = 8 };

/* What is entered or left: a name, or else a function. */
struct tt_region {
    uint64_t key; /* a hash of the name, or the function's address */
    const char *name;
    size_t length;
};

/* A thread's clocks, which only go forwards. */
struct tt_times {
    int64_t now, mpi, io;
};

struct tt_path {
    struct tt_path *parent, *next_in_bucket;
    uint64_t key;
    struct tt_region_record *record;
    struct telltale_function event;
    struct tt_counts *counts; /* see counts.h */
    struct tt_times settled;  /* while open: how far the record has come */
    int64_t repeats;          /* recursive entries that have not ended */
    unsigned depth;
    bool throttled;
};

struct tt_tree {
    struct tt_path *current;
    struct tt_times times;
    int64_t settled;
    bool busy;   /* a signal handler's regions are left out while this is set */
    bool counts; /* whether this thread's paths get the HW module's events */
    struct tt_path root;
    /* Stands for all that is too deep or does not fit, and for whatever lies inside that. */
    struct tt_path overflow;
    struct tt_path *buckets[1 << TT_PATH_BUCKET_BITS];
};

extern struct telltale_module tt_regions_module __attribute__((visibility("hidden")));
extern struct telltale_layer_info tt_regions_layer __attribute__((visibility("hidden")));
extern struct telltale_table tt_regions_table;
extern struct telltale_setting tt_regions_throttle;

#endif
