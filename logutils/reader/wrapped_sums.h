/* Version 1.0 of the format let sums wrap at 64 bits. */
#ifndef TT_WRAPPED_SUMS_H
#define TT_WRAPPED_SUMS_H

#include "runtime/common/format/set.h"

/* The remark that the reader adds to a log in which it has found some. */
#define TT_WRAPPED_NOTE                                                                          \
    "sums over ranks wrapped at 64 bits; some are restored or shown as unavailable, and others " \
    "may be too low"

/* Finds the sums of a table's merged records that cannot be right. Each gets its true value where
 * the spread leaves only one, and else becomes unavailable. Returns whether there were any. */
bool tt_mend_wrapped_sums(const struct tt_table *table);

#endif
