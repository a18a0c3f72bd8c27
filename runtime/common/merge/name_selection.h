/* The reduction's first round: which names every process holds, and which are the heaviest.
 *
 * A selection that ran out of memory has failed for good, and so has NULL. Every function takes
 * both. */
#ifndef TT_NAME_SELECTION_H
#define TT_NAME_SELECTION_H

#include "runtime/common/format/set.h"

/* The selection for the records of one or more processes. It may reorder them. */
struct tt_name_selection *tt_name_selection_create(struct tt_set *records);
void tt_name_selection_destroy(struct tt_name_selection *selection);
bool tt_name_selection_has_failed(const struct tt_name_selection *selection);

/* Adds the records of further processes. */
void tt_name_selection_add(struct tt_name_selection *selection, struct tt_set *records);
/* Drops what cannot matter to a selection that covers `processes` processes, which bounds its size.
 * When `final`, only what the second round needs is left. With 0 processes nothing is shared. */
void tt_name_selection_prune(struct tt_name_selection *selection, uint32_t processes, bool final);

/* A selection as a message between ranks, which the receiver adds to its own. */
void tt_put_name_selection(struct tt_buffer *out, const struct tt_name_selection *selection);
void tt_name_selection_add_message(struct tt_name_selection *selection,
                                   const struct tt_buffer *message);
/* Empties it. One that has failed stays so. */
void tt_name_selection_clear(struct tt_name_selection *selection);

enum tt_name_selection_mark { TT_NAME_SHARED = 1, TT_NAME_HEAVY = 2 };
/* What the final pruning found of the record's name. */
unsigned tt_name_selection_marks(const struct tt_name_selection *selection,
                                 const struct telltale_record *record);

#endif
