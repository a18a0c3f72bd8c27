/* `telltale compare`, and the lists of items that its two forms share. */
#include "logutils/explain/compare.h"

#include <stdlib.h>

#include "logutils/cli/command.h"
#include "logutils/cli/message.h"
#include "logutils/cli/save.h"
#include "logutils/html/chart.h"
#include "logutils/html/table.h"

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

static void put_item(struct tt_sheet *sheet, const struct tt_item *item,
                     const struct tt_item_view *view)
{
    tt_json_object(sheet, NULL);
    tt_json_text(sheet, "group", item->group);
    tt_json_text(sheet, "name", item->name);
    if (item->kind == TT_ITEM_FIGURE)
        tt_json_text(sheet, "counter", *item->counter ? item->counter : NULL);
    tt_json_number(sheet, view->value_keys[0], item->values[0]);
    tt_json_number(sheet, view->value_keys[1], item->values[1]);
    tt_json_number(sheet, view->weight_key, shown_weight(item));
    tt_json_flag(sheet, "estimated", item->estimated);
    tt_json_end(sheet);
}

void tt_print_items(struct tt_sheet *sheet, const struct tt_items *items, enum tt_item_kind kind,
                    const struct tt_item_view *view, const char *key, const char *label)
{
    size_t lines = 0;
    tt_json_list(sheet, key);
    for (size_t i = 0; i < items->count; i++) {
        const struct tt_item *item = &items->items[i];
        if (item->kind == kind)
            put_item(sheet, item, view);
        if (!is_shown(item, kind, view) || lines >= MOST_LINES)
            continue;
        if (!lines++) {
            tt_paragraph(sheet);
            tt_line(sheet, label, "%12s %12s %12s", view->headings[2], view->headings[0],
                    view->headings[1]);
        }
        tt_line(sheet, "", "%12s %12s %12s  %s%s", view->weight(shown_weight(item)).text,
                item->humanize(item->values[0]).text, item->humanize(item->values[1]).text,
                tt_item_label(item).text, item->estimated ? " (estimated)" : "");
    }
    tt_json_end(sheet);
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

/* ---- The command ---- */

static bool strong, weak;
static int format;
static const char *output;

static int smaller_first(const void *left, const void *right)
{
    const struct tt_profile *one = &((const struct tt_run_subject *)left)->profile;
    const struct tt_profile *other = &((const struct tt_run_subject *)right)->profile;
    double lead = tt_size_of(one) - tt_size_of(other);
    lead = lead != 0 ? lead : one->start - other->start;
    return (lead > 0) - (lead < 0);
}

static int check_scaling(const struct tt_comparison *study)
{
    qsort(study->runs, study->count, sizeof *study->runs, smaller_first);
    for (const struct tt_run_subject *run = study->runs; run < study->runs + study->count; run++) {
        if (run->profile.unfinished)
            return tt_complain("%s did not finish, so its time says nothing about scaling",
                               run->reading.path);
        if (!(run->profile.length > 0))
            return tt_complain("%s does not tell how long it ran", run->reading.path);
    }
    if (tt_size_of(&study->runs->profile) == tt_size_of(&study->runs[study->count - 1].profile))
        return tt_complain("the runs are all of one size; without --%s, two can be compared",
                           weak ? "weak" : "strong");
    return TT_SUCCESS;
}

static int compare(int count, char **paths)
{
    bool scaling = strong || weak;
    if (strong && weak)
        return tt_misuse("give either --strong or --weak");
    if (count > 2 && !scaling)
        return tt_misuse("more than two logs need --strong or --weak");
    struct tt_comparison comparison = {tt_subjects_open(count, paths), (size_t)count, weak};
    if (!comparison.runs)
        return TT_FAILURE;
    int status = scaling ? check_scaling(&comparison) : TT_SUCCESS;
    if (status == TT_SUCCESS && !(output && strcmp(output, "-") == 0)) {
        struct tt_sheet sheet = tt_sheet_begin(&tt_stdout, format);
        (scaling ? tt_print_scaling : tt_print_changes)(&sheet, &comparison);
        tt_sheet_end(&sheet);
    }
    if (status == TT_SUCCESS && output)
        status = tt_save(output, scaling ? tt_draw_scaling : tt_draw_changes, &comparison);
    return tt_subjects_close(comparison.runs, count) == TT_SUCCESS ? status : TT_FAILURE;
}

static const struct tt_option options[] = {
    {"strong", .help = "The runs solve one problem at different sizes.", .flag = &strong},
    {"weak", .help = "The problem grows with the size of the run.", .flag = &weak},
    {"format", .argument = TT_SHEET_CHOICES, .help = "Text by default.", .choice = &format},
    {"output", 'o', "FILE", "Also write plots to that HTML file.", .text = &output},
    {0},
};

const struct tt_command tt_compare_command = {
    .name = "compare",
    .operands = "LOG LOG...",
    .summary = "Show what changed between two runs, or how a program scales.",
    .options = options,
    .takes = TT_TAKES_LOGS,
    .least_operands = 2,
    .most_operands = TT_ANY_NUMBER,
    .run = compare,
};
