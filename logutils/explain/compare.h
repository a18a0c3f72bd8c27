/* Comparisons of runs. Each prints a sheet, and can draw the same as a page. */
#ifndef TT_COMPARE_H
#define TT_COMPARE_H

#include "logutils/explain/items.h"
#include "logutils/explain/sheet.h"

struct tt_comparison {
    struct tt_run_subject *runs;
    size_t count;
    bool weak; /* of a scaling study: the problem grows with the run */
};

/* What changed from the first run to the second. */
void tt_print_changes(struct tt_sheet *sheet, const struct tt_comparison *comparison);
void tt_draw_changes(struct tt_output *out, void *comparison);

/* Processes times OMP_NUM_THREADS. A scaling study wants its runs in order of this. */
double tt_size_of(const struct tt_profile *profile);
void tt_print_scaling(struct tt_sheet *sheet, const struct tt_comparison *comparison);
void tt_draw_scaling(struct tt_output *out, void *comparison);

/* How a list of items is shown. Their weights are what `weight` names. */
struct tt_item_view {
    const char *value_keys[2], *weight_key;
    const char *headings[3]; /* of the two values and the weight */
    tt_humanize *weight;
    double trivial; /* people are not shown a smaller weight */
};
/* The items of one kind, as the list `key` or under `label`. */
void tt_print_items(struct tt_sheet *sheet, const struct tt_items *items, enum tt_item_kind kind,
                    const struct tt_item_view *view, const char *key, const char *label);
void tt_draw_items(struct tt_output *out, const struct tt_items *items, enum tt_item_kind kind,
                   const struct tt_item_view *view, const char *title);

#endif
