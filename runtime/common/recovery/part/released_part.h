/* Release 0.1.0's form of a node's part, which may still wait in a log folder: its spool images. */
#ifndef TT_RELEASED_PART_H
#define TT_RELEASED_PART_H

#include "runtime/common/recovery/part/node_part.h"

#define TT_RELEASED_PART_SUFFIX ".telltale-piece"

/* Loads such a file into an empty part. Trusts nothing. */
bool tt_released_part_load(struct tt_node_part *part, struct tt_input input);

#endif
