/* How far each node's clock is from that of rank 0's node, judged by a trace's sync points.
 *
 * No rank leaves a sync point before all have entered it, so each one confines the difference
 * between two clocks to an interval, whatever the network's delays. */
#ifndef TT_VIEWS_CLOCKS_H
#define TT_VIEWS_CLOCKS_H

#include <stddef.h>

#include "logutils/analysis/reading.h"

enum { TT_MARKS = 64 };

struct tt_clock_sync_point {
    int64_t entered, left; /* the node's last rank to enter, and its first to leave; 0 if none */
};

struct tt_node_clock {
    char *host;
    struct tt_clock_sync_point sync_points[TT_MARKS];
    bool aligned;
    /* At the time t it is ahead by lead + drift * (t - anchor), give or take `error`. */
    int64_t anchor;
    double lead, drift, error; /* nanoseconds */
};

struct tt_clocks {
    struct tt_node_clock **nodes; /* the first is the reference */
    size_t count, unaligned;
    double error; /* the greatest of the aligned nodes' */
    void *by_host;
};

/* Ends the program if memory runs out. */
struct tt_clocks tt_clocks_of(struct tt_reading *reading);
void tt_clocks_free(struct tt_clocks *clocks);
/* That host's clock, or NULL. */
const struct tt_node_clock *tt_clock_of(const struct tt_clocks *clocks, const char *host);
/* A time of that node, or of an unknown one, by the reference's clock. */
int64_t tt_clock_align(const struct tt_node_clock *clock, int64_t time);

/* Sets the other fields of `clock` from its sync points. */
void tt_clock_fit(struct tt_node_clock *clock, const struct tt_node_clock *reference);

#endif
