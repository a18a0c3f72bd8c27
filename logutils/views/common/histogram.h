/* A record's histograms, ready to be drawn. */
#ifndef TT_HISTOGRAM_H
#define TT_HISTOGRAM_H

#include <telltale/log.h>

#include "logutils/util/output.h"

enum { TT_MOST_BINS = 32 };

struct tt_histogram {
    const struct telltale_counter *counter;
    double counts[TT_MOST_BINS], sum;
    char labels[TT_MOST_BINS][24]; /* a bin's upper edge, where its name has two */
    size_t bins;                   /* 0 if there is no such histogram */
    bool estimated;
};

/* The record's first, second or later histogram of that role. */
struct tt_histogram tt_histogram_of(const struct telltale_record *record, enum telltale_role role,
                                    unsigned index);
/* Draws nothing if it is empty. */
void tt_histogram_chart(struct tt_output *out, const struct tt_histogram *histogram,
                        const char *title, unsigned style);
void tt_histogram_cell(struct tt_output *out, const struct tt_histogram *histogram);

#endif
