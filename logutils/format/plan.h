/* What the reduction's second round reads in a plan. */
#ifndef TT_PLAN_H
#define TT_PLAN_H

#include "logutils/format/set.h"

/* The values of a candidate, which is a record named as the records that it stands for. */
enum tt_plan_column { TT_PLAN_TIME, TT_PLAN_BYTES, TT_PLAN_SHARED, TT_PLAN_HEAVY };

/* The plan's candidates for a table, or NULL. */
struct tt_table *tt_plan_candidates(const struct tt_set *plan, const struct tt_schema *schema);

#endif
