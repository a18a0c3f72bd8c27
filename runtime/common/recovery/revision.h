/* Changing one process's share of records that were merged over processes. */
#ifndef TT_REVISION_H
#define TT_REVISION_H

#include "runtime/common/format/set.h"

/* Replaces `before` by `after` in the table's record of their kind and name. Both are seeded, and
 * with no `before` the process is new to that record. If it held the least or greatest value and no
 * longer does, that value becomes unavailable: the next one was not kept. */
void tt_revise(struct tt_table *table, const struct telltale_record *before,
               const struct telltale_record *after);

#endif
