/* The merge rules that span several values: top values, time bins and sets of ranks. */
#ifndef TT_MERGE_GROUPS_H
#define TT_MERGE_GROUPS_H

#include "logutils/format/set.h"

/* Wraps where a damaged file would overflow. */
static inline int64_t tt_add(int64_t one, int64_t other)
{
    if (one == TELLTALE_UNAVAILABLE || other == TELLTALE_UNAVAILABLE)
        return TELLTALE_UNAVAILABLE;
    return (int64_t)((uint64_t)one + (uint64_t)other);
}

/* With no `from`, it only sorts. */
void tt_merge_top(const struct tt_rule *rule, union telltale_value *into,
                  const union telltale_value *from);

/* Merges every array that has this rule's start and width; for all but the first, does nothing. */
void tt_merge_bins(struct tt_set *set, const struct tt_schema *schema, const struct tt_rule *rule,
                   union telltale_value *into, const union telltale_value *from);

/* The union, as a text of the set. One that grows too long is cut, and ends with ",...". */
const char *tt_merge_ranks(struct tt_set *set, const char *one, const char *other);

#endif
