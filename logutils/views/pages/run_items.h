/* All that `compare` sets side by side of two runs. Ends the program if memory runs out. */
#ifndef TT_PAGES_RUN_ITEMS_H
#define TT_PAGES_RUN_ITEMS_H

#include "logutils/views/view.h"

/* The time split, and what each view adds. Free `items`. */
struct tt_items tt_items_of(const struct tt_profile *first, const struct tt_profile *second);

/* A module's call paths, if both runs have them. They are in order of their weight, which is the
 * second value less `expected` times the first. */
struct tt_items tt_path_items_of(struct tt_run_subject *first, struct tt_run_subject *second,
                                 const struct tt_path_comparison *paths, double expected);
void tt_path_items_free(struct tt_items *items);

#endif
