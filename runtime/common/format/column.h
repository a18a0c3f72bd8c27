/* One column of numbers, stored as its differences from whatever predicts it best. */
#ifndef TT_COLUMN_H
#define TT_COLUMN_H

#include "runtime/common/base/bytes.h"

struct tt_column {
    int64_t *values; /* one for each row, or NULL where all are `constant` */
    int64_t constant;
    uint32_t likeness; /* only columns that are alike are tried as each other's predictors */
};

/* Writes column `index`. The earlier ones may serve as its predictor. */
void tt_put_column(struct tt_buffer *out, const struct tt_column *columns, size_t index,
                   size_t rows);
/* Reads column `index`, into `space` unless it is constant. */
void tt_get_column(struct tt_input *input, struct tt_column *columns, size_t index, size_t rows,
                   int64_t *space);

#endif
