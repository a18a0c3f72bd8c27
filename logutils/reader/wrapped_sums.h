/* Version 1.0 of the format let sums wrap at 64 bits. */
#ifndef TT_WRAPPED_SUMS_H
#define TT_WRAPPED_SUMS_H

#include "runtime/common/format/set.h"

/* The note that the reader adds to a log with wrapped sums. */
#define TT_WRAPPED_NOTE                                                                          \
    "sums over ranks wrapped at 64 bits; some are restored or shown as unavailable, and others " \
    "may be too low"

/* Finds the wrapped sums in a table's merged records. A sum is restored if its minimum and maximum
 * over ranks allow only one value, and otherwise becomes unavailable. Returns whether any sum had
 * wrapped. */
bool tt_repair_wrapped_sums(const struct tt_table *table);

#endif
