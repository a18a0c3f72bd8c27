/* Access sizes as Darshan counts them: in ten bins, and by the four most common values. */
#ifndef TT_IO_SIZES_H
#define TT_IO_SIZES_H

#include <telltale/interpose.h>

enum { TT_SIZE_BINS = 10, TT_COMMON_VALUES = 4 };

/* The labels of the counter arrays. */
#define TT_SIZE_LABELS "0_100 100_1K 1K_10K 10K_100K 100K_1M 1M_4M 4M_10M 10M_100M 100M_1G 1G_PLUS"
#define TT_COMMON_LABELS "1 2 3 4"

static inline int tt_size_bin(int64_t size)
{
    static const int64_t upper_edges[TT_SIZE_BINS] = {100,     1 << 10,  10 << 10, 100 << 10,
                                                      1 << 20, 4 << 20,  10 << 20, 100 << 20,
                                                      1 << 30, INT64_MAX};
    int bin = 0;
    while (TELLTALE_UNLIKELY(size > upper_edges[bin]))
        bin++;
    return bin;
}

/* Counts of the values that are not among a record's four most common. It starts as zeros, and
 * lives as long as the record. */
struct tt_tally {
    struct tt_runners_up *runners_up;
};

void tt_tally_uncommon(struct tt_tally *tally, struct telltale_module *module, int64_t *values,
                       int64_t *counts, int64_t value);

/* Counts a value other than 0, and keeps the most common in a record's two arrays, in any order.
 * Only the first 32 distinct values are counted; the first four, if the budget is spent. */
static inline void tt_tally_add(struct tt_tally *tally, struct telltale_module *module,
                                int64_t values[TT_COMMON_VALUES], int64_t counts[TT_COMMON_VALUES],
                                int64_t value)
{
    if (TELLTALE_UNLIKELY(!value))
        return;
    for (int i = 0; i < TT_COMMON_VALUES; i++) {
        if (TELLTALE_LIKELY(values[i] == value)) {
            counts[i]++;
            return;
        }
    }
    tt_tally_uncommon(tally, module, values, counts, value);
}

#endif
