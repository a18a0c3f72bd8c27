/* The steps that move through a thread's tree of call paths. */
#ifndef TT_REGIONS_PATHS_H
#define TT_REGIONS_PATHS_H

#include "modules/regions/tree.h"

/* Takes the calling thread's tree, or returns NULL if it is not being recorded or is in here
 * already. Give it back with tt_tree_release. */
struct tt_tree *tt_tree_take(void);
static inline void tt_tree_release(struct tt_tree *tree)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    tree->busy = false;
}

void tt_tree_enter(struct tt_tree *tree, const struct tt_region *region);
void tt_tree_leave(struct tt_tree *tree, const struct tt_region *region);
bool tt_tree_is_open(const struct tt_tree *tree, const struct tt_region *region);
/* Brings the records of the open paths up to the present. */
void tt_tree_settle(struct tt_tree *tree, bool with_counts);
/* The same now and then, so that a killed job's log is nearly complete. */
void tt_tree_settle_if_due(struct tt_tree *tree, int64_t now, bool with_counts);

struct tt_region tt_region_named(const char *name, size_t length);

#endif
