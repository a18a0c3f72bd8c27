/* The call paths of the module regions, summed over all processes. */
#ifndef TT_VIEWS_REGION_TREE_H
#define TT_VIEWS_REGION_TREE_H

#include <stddef.h>

#include "logutils/analysis/reading.h"
#include "logutils/views/paths/symbols.h"

enum { TT_SHOWN_EVENTS = 4 };

struct tt_region_node {
    char *path;
    const char *name; /* its last part, or that address's function */
    struct tt_region_node *parent, *first_child, *next; /* children have the longest first */
    unsigned depth;
    double calls, inclusive, exclusive, mpi, io, throttled, unbalanced;
    double most_inclusive; /* of any one process */
    int32_t slowest_rank;
    double events[TT_SHOWN_EVENTS]; /* NaN where they are not known */
    bool has_events, rough_events;
};

struct tt_region_tree {
    struct tt_region_node root, **nodes; /* without the root, most exclusive time first */
    size_t count;
    bool cut; /* there were too many paths, and some are left out */
    const char *event_names[TT_SHOWN_EVENTS];
    size_t event_count;
    void *by_path;
    struct tt_symbols symbols;
};

/* Returns NULL if the log has no regions. Ends the program if memory runs out. */
struct tt_region_tree *tt_region_tree_create(struct tt_reading *reading);
void tt_region_tree_destroy(struct tt_region_tree *tree);
/* The node after this one, from the top down; its children are skipped unless `descend`. */
const struct tt_region_node *tt_region_next(const struct tt_region_node *node, bool descend);

#endif
