/* The merge rules that span several values: top values, time bins and sets of ranks. */
#ifndef TT_MERGE_GROUPS_H
#define TT_MERGE_GROUPS_H

#include "runtime/common/format/set.h"

/* With no `from`, it only sorts, and needs no set. */
void tt_merge_top(struct tt_set *set, const struct tt_rule *rule, struct telltale_record *into,
                  const struct telltale_record *from);

/* Merges every array that has this rule's start and width; for all but the first, does nothing. */
void tt_merge_bins(struct tt_set *set, const struct tt_rule *rule, struct telltale_record *into,
                   const struct telltale_record *from);

/* The union, as a text of the set. One that grows too long is cut, and ends with ",...". */
const char *tt_merge_ranks(struct tt_set *set, const char *one, const char *other);

#endif
