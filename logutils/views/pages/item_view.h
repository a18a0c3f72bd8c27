/* Lists of items as text, as JSON and on a page, for both forms of `telltale compare`. */
#ifndef TT_ITEM_VIEW_H
#define TT_ITEM_VIEW_H

#include "logutils/util/report_writer.h"
#include "logutils/views/common/items.h"

/* How a list of items is shown. Their weights are what `weight` names. */
struct tt_item_view {
    const char *value_keys[2], *weight_key;
    const char *headings[3]; /* of the two values and the weight */
    tt_humanize *weight;
    double trivial; /* people are not shown a smaller weight */
};
/* The items of one kind, as the list `key` or under `label`. */
void tt_print_items(struct tt_report_writer *writer, const struct tt_items *items,
                    enum tt_item_kind kind, const struct tt_item_view *view, const char *key,
                    const char *label);
void tt_draw_items(struct tt_output *out, const struct tt_items *items, enum tt_item_kind kind,
                   const struct tt_item_view *view, const char *title);

#endif
