#include "logutils/views/pages/item_view.h"

#include "logutils/util/html/chart.h"
#include "logutils/util/html/table.h"

enum { MOST_LINES = 8, MOST_BARS = 10, MOST_ROWS = 100 };

static bool is_shown(const struct tt_item *item, enum tt_item_kind kind,
                     const struct tt_item_view *view)
{
    /* A part that only one run measured still explains where its time went. */
    return item->kind == kind &&
           (fabs(item->weight) >= view->trivial || (isnan(item->weight) && kind == TT_ITEM_PART));
}

/* A figure is ordered by its ratio, but shown with its change in percent. */
static double shown_weight(const struct tt_item *item)
{
    return item->kind == TT_ITEM_FIGURE ? tt_ratio(item->values[1], item->values[0]) - 1
                                        : item->weight;
}

static void put_item(struct tt_report_writer *writer, const struct tt_item *item,
                     const struct tt_item_view *view)
{
    tt_json_object(writer, NULL);
    tt_json_text(writer, "group", item->group);
    tt_json_text(writer, "name", item->name);
    if (item->kind == TT_ITEM_FIGURE)
        tt_json_text(writer, "counter", *item->counter ? item->counter : NULL);
    tt_json_number(writer, view->value_keys[0], item->values[0]);
    tt_json_number(writer, view->value_keys[1], item->values[1]);
    tt_json_number(writer, view->weight_key, shown_weight(item));
    tt_json_flag(writer, "estimated", item->estimated);
    tt_json_end(writer);
}

void tt_print_items(struct tt_report_writer *writer, const struct tt_items *items,
                    enum tt_item_kind kind, const struct tt_item_view *view, const char *key,
                    const char *label)
{
    size_t lines = 0;
    tt_json_list(writer, key);
    for (size_t i = 0; i < items->count; i++) {
        const struct tt_item *item = &items->items[i];
        if (item->kind == kind)
            put_item(writer, item, view);
        if (!is_shown(item, kind, view) || lines >= MOST_LINES)
            continue;
        if (!lines++) {
            tt_paragraph(writer);
            tt_line(writer, label, "%12s %12s %12s", view->headings[2], view->headings[0],
                    view->headings[1]);
        }
        tt_line(writer, "", "%12s %12s %12s  %s%s", view->weight(shown_weight(item)).text,
                item->humanize(item->values[0]).text, item->humanize(item->values[1]).text,
                tt_item_label(item).text, item->estimated ? " (estimated)" : "");
    }
    tt_json_end(writer);
}

static void list_items(struct tt_output *out, const struct tt_item *const *items, size_t count,
                       const struct tt_item_view *view)
{
    tt_html_table(out);
    tt_html_text_column(out, "Name");
    for (int i = 0; i < 3; i++)
        tt_html_number_column(out, view->headings[i]);
    tt_html_table_body(out);
    for (size_t i = 0; i < count; i++) {
        tt_html_row(out);
        tt_html_text_cell(out, tt_item_label(items[i]).text);
        for (int side = 0; side < 2; side++)
            tt_html_marked_cell(out, items[i]->values[side], items[i]->humanize,
                                items[i]->estimated);
        tt_html_cell(out, shown_weight(items[i]), view->weight);
    }
    tt_html_table_end(out);
}

void tt_draw_items(struct tt_output *out, const struct tt_items *items, enum tt_item_kind kind,
                   const struct tt_item_view *view, const char *title)
{
    const struct tt_item *shown[MOST_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < items->count && count < MOST_ROWS; i++)
        if (is_shown(&items->items[i], kind, view))
            shown[count++] = &items->items[i];
    if (!count)
        return;
    struct tt_item_label labels[MOST_BARS];
    struct tt_bar bars[MOST_BARS];
    size_t drawn = count < MOST_BARS ? count : MOST_BARS;
    for (size_t i = 0; i < drawn; i++) {
        labels[i] = tt_item_label(shown[i]);
        bars[i] = (struct tt_bar){labels[i].text, shown_weight(shown[i]), shown[i]->weight > 0};
    }
    tt_html_heading(out, title);
    tt_html_group(out, "charts");
    tt_chart_bars(out, view->headings[2], bars, drawn, view->weight);
    list_items(out, shown, count, view);
    tt_html_group_end(out);
}
