/* Sampled call paths and heap objects, in the summary and in the report. */
#include <stdlib.h>

#include "logutils/views/pages/report.h"
#include "logutils/views/paths/flame_graph.h"

enum { SUMMARY_LINES = 3, JSON_ENTRIES = 20, TABLE_ROWS = 40, SHOWN_CALLERS = 3 };

enum { AT_HIGH_WATER, ALLOCATIONS, BYTES, FREES, LIFETIME, PAGE_FAULTS, LOADS, UNTRACKED };
static const char *const heap_counters[TT_MOST_WEIGHTS] = {
    "HEAP_HIGH_WATER_BYTES", "HEAP_ALLOCATIONS", "HEAP_BYTES", "HEAP_FREES",
    "HEAP_F_LIFETIME",       "HEAP_PAGE_FAULTS", "HEAP_LOADS", "HEAP_UNTRACKED"};

/* One module's paths, from the top and from the bottom. */
struct views {
    struct tt_node down, up;
    const char *counter;
    tt_humanize *unit;
};

static bool open_views(struct views *views, struct tt_run_subject *subject, const char *module)
{
    struct tt_tree_plan selection = tt_name_selection_for(subject->reading.log, module);
    if (!selection.table)
        return false;
    *views = (struct views){.counter = selection.counters[0],
                            .unit = tt_name_selection_unit(&selection)};
    if (selection.skip_allocator)
        memcpy(selection.counters, heap_counters, sizeof heap_counters);
    selection.last_line = selection.skip_allocator;
    selection.stop_at_mpi = true;
    struct tt_symbols symbols = {.log = subject->reading.log};
    tt_tree_add(&views->down, &subject->reading, &symbols, &selection);
    selection.bottom_up = true;
    tt_tree_add(&views->up, &subject->reading, &symbols, &selection);
    tt_symbols_free(&symbols);
    return true;
}

static void close_views(struct views *views)
{
    tt_tree_free(&views->down);
    tt_tree_free(&views->up);
}

static double share_of(const struct tt_node *node, const struct views *views)
{
    return tt_ratio(node->total[0], views->up.total[0]);
}

/* Stores the ends of the heaviest paths, heaviest first. Returns how many. */
static size_t heaviest_paths(const struct tt_node *root, const struct tt_node **ends, size_t most)
{
    size_t count = 0;
    for (const struct tt_node *node = root->children; node; node = tt_tree_next(node, true)) {
        if (!(node->own[0] > 0 || node->own[ALLOCATIONS] > 0))
            continue;
        size_t place = count < most ? count++ : most;
        for (; place && ends[place - 1]->own[0] < node->own[0]; place--)
            if (place < most)
                ends[place] = ends[place - 1];
        if (place < most)
            ends[place] = node;
    }
    return count;
}

/* ---- The summary ---- */

/* Each innermost function, with its heaviest caller. */
static void list_functions(struct tt_report_writer *writer, const struct views *views)
{
    tt_json_text(writer, "counter", views->counter);
    tt_json_number(writer, "total", views->up.total[0]);
    tt_json_list(writer, "functions");
    const struct tt_node *node = views->up.children;
    for (size_t i = 0; i < JSON_ENTRIES && node && node->total[0] > 0; i++, node = node->next) {
        const char *caller = node->children ? node->children->name : NULL;
        if (i < SUMMARY_LINES) {
            tt_line(writer, "", "%6s  %s", tt_human_percent(share_of(node, views)).text,
                    tt_shorten(node->name, 56).text);
            if (caller)
                tt_line_add(writer, ", %sfrom %s", node->children->next ? "most of all " : "",
                            tt_shorten(caller, 40).text);
        }
        tt_json_object(writer, NULL);
        tt_json_text(writer, "name", node->name);
        tt_json_text(writer, "caller", caller);
        tt_json_number(writer, "value", node->total[0]);
        tt_json_number(writer, "share", share_of(node, views));
        tt_json_end(writer);
    }
    tt_json_end(writer);
}

void tt_summarize_paths(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    struct views views;
    if (open_views(&views, subject, "SAMPLE")) {
        tt_line(writer, "Samples", "about %s %s in all processes; `telltale paths` shows more",
                views.unit(views.up.total[0]).text,
                views.unit == tt_human_seconds ? "of CPU time" : "events");
        tt_json_object(writer, "samples");
        list_functions(writer, &views);
        tt_json_end(writer);
        close_views(&views);
    }
    if (open_views(&views, subject, "HEAP")) {
        bool partial = views.up.total[UNTRACKED] > 0;
        tt_line(writer, "Heap", "%s%s at the high-water marks of all processes, allocated in",
                partial ? "at least " : "", views.unit(views.up.total[0]).text);
        tt_json_object(writer, "heap");
        tt_json_flag(writer, "estimated", partial);
        list_functions(writer, &views);
        tt_json_end(writer);
        close_views(&views);
    }
}

/* ---- The report ---- */

static void tabulate_functions(struct tt_output *out, const struct views *views)
{
    tt_html_table(out);
    tt_html_text_column(out, "Innermost function");
    tt_html_text_column(out, "Called most from");
    tt_html_number_columns(out, "Share|Self");
    tt_html_table_body(out);
    const struct tt_node *node = views->up.children;
    for (size_t i = 0; i < TABLE_ROWS && node; i++, node = node->next) {
        tt_html_row(out);
        tt_html_text_cell(out, node->name);
        tt_html_text_cell(out, node->children ? node->children->name : "");
        tt_html_share_cell(out, share_of(node, views));
        tt_html_marked_cell(out, node->total[0], views->unit, true);
    }
    tt_html_table_end(out);
}

void tt_report_samples(struct tt_output *out, struct tt_run_subject *subject)
{
    struct views views;
    if (!open_views(&views, subject, "SAMPLE"))
        return;
    tt_draw_flame_graph(out, views.unit == tt_human_seconds ? "CPU time" : "Events", &views.down,
                        views.unit);
    tt_html_note(out, "Each box lies beneath its caller, and is as wide as its share of all "
                      "threads' samples. An MPI function includes what it calls.");
    tabulate_functions(out, &views);
    close_views(&views);
}

static void tabulate_objects(struct tt_output *out, const struct tt_node *root)
{
    const struct tt_node *ends[TABLE_ROWS];
    size_t count = heaviest_paths(root, ends, TABLE_ROWS);
    tt_html_table(out);
    tt_html_text_column(out, "Allocated in");
    tt_html_number_columns(out, "Share|At the mark|Blocks|Bytes|Mean lifetime|Page faults|Loads");
    tt_html_table_body(out);
    for (size_t i = 0; i < count; i++) {
        const double *own = ends[i]->own;
        char *path = tt_node_path(ends[i], " > ", SHOWN_CALLERS);
        tt_html_row(out);
        tt_html_text_cell(out, path);
        tt_html_share_cell(out, tt_ratio(own[AT_HIGH_WATER], root->total[AT_HIGH_WATER]));
        tt_html_marked_cell(out, own[AT_HIGH_WATER], tt_human_bytes, own[UNTRACKED] > 0);
        tt_html_cell(out, own[ALLOCATIONS], tt_human_whole);
        tt_html_cell(out, own[BYTES], tt_human_bytes);
        tt_html_marked_cell(out, tt_ratio(own[LIFETIME], own[FREES]), tt_human_seconds,
                            own[UNTRACKED] > 0);
        tt_html_marked_cell(out, own[PAGE_FAULTS], tt_human_number, true);
        tt_html_marked_cell(out, own[LOADS], tt_human_number, true);
        free(path);
    }
    tt_html_table_end(out);
}

void tt_report_heap(struct tt_output *out, struct tt_run_subject *subject)
{
    struct views views;
    if (!open_views(&views, subject, "HEAP"))
        return;
    tt_draw_flame_graph(out, "Live bytes at each process's high-water mark", &views.down,
                        views.unit);
    tabulate_objects(out, &views.down);
    close_views(&views);
}
