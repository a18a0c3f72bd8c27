/* The HW module's events in each path of the main thread. They count the whole process, so a region
 * around a parallel loop has the work of all its threads. */
#ifndef TT_REGIONS_COUNTS_H
#define TT_REGIONS_COUNTS_H

#include "modules/regions/tree.h"

/* Makes the table, if another module has events to offer. */
void tt_counts_start(void);
void tt_counts_open(struct tt_path *path);
void tt_counts_close(struct tt_path *path);
/* Brings the counts of the open paths up to the present. */
void tt_counts_settle(struct tt_tree *tree);

#endif
