/* The reduction's first round: which names every process holds, and which are the heaviest.
 *
 * A plan that ran out of memory has failed for good, and so has NULL. Every function takes both. */
#ifndef TT_PLAN_H
#define TT_PLAN_H

#include "runtime/common/format/set.h"

/* The plan for the records of one or more processes. It may reorder them. */
struct tt_plan *tt_plan_create(struct tt_set *records);
void tt_plan_destroy(struct tt_plan *plan);
bool tt_plan_has_failed(const struct tt_plan *plan);

/* Adds the records of further processes. */
void tt_plan_add(struct tt_plan *plan, struct tt_set *records);
/* Drops what cannot matter to a plan that covers `processes` processes, which bounds its size.
 * When `final`, only what the second round needs is left. With 0 processes nothing is shared. */
void tt_plan_prune(struct tt_plan *plan, uint32_t processes, bool final);

/* A plan as a message between ranks, which the receiver adds to its own. */
void tt_put_plan(struct tt_buffer *out, const struct tt_plan *plan);
void tt_plan_add_message(struct tt_plan *plan, const struct tt_buffer *message);
/* Empties it. One that has failed stays so. */
void tt_plan_clear(struct tt_plan *plan);

enum tt_plan_mark { TT_PLAN_SHARED = 1, TT_PLAN_HEAVY = 2 };
/* What the final pruning found of the record's name. */
unsigned tt_plan_marks(const struct tt_plan *plan, const struct telltale_record *record);

#endif
