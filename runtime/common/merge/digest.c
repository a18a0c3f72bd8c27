/* The reduction's second round. */
#include "runtime/common/merge/digest.h"

#include <string.h>

#include "runtime/common/format/run_tables.h"
#include "runtime/common/format/section.h"
#include "runtime/common/merge/merge.h"

/* These keep a digest small whatever the run did. */
enum { MOST_RUN_NAMES = 1024, MOST_GROUPS = 256, MOST_HOSTS = 16384 };

/* One table's part of the work. */
struct summing {
    const struct tt_name_selection *selection;
    struct tt_table *source;
    struct tt_table *digest;
    struct tt_table *plain; /* the summary's shared records, or those of the whole run */
};

/* ---- Folding in one process ---- */

static void fold_record(struct tt_table *table, const struct telltale_record *record)
{
    struct telltale_record renamed = *record;
    if (table && record->schema->scope == TELLTALE_SCOPE_RUN && table->count >= MOST_RUN_NAMES &&
        !tt_table_find(table, record->kind, record->name)) {
        renamed.kind = TELLTALE_RECORD_OVERFLOW;
        renamed.name = TELLTALE_LABEL_OTHER;
    }
    tt_fold_across_processes(table, &renamed);
}

/* A record that has a group is added to the total through that group's record. */
static void fold_into_views(const struct summing *work, struct tt_table *views,
                            struct telltale_record *const *records, size_t count)
{
    for (struct telltale_record *const *record = records; record < records + count; record++) {
        const char *group = telltale_record_text(*record, work->source->schema->group_column);
        tt_fold_within_process(views, group ? TELLTALE_RECORD_BY_GROUP : TELLTALE_RECORD_TOTAL,
                               group ? group : "", *record);
        if (tt_name_selection_marks(work->selection, *record) & TT_NAME_HEAVY)
            tt_fold_within_process(views, TELLTALE_RECORD_BY_NAME, (*record)->name, *record);
    }
    for (size_t i = 0; views && i < views->count; i++)
        if (views->records[i]->kind == TELLTALE_RECORD_BY_GROUP)
            tt_fold_within_process(views, TELLTALE_RECORD_TOTAL, "", views->records[i]);
}

static void blank_without_role(struct tt_set *set, struct telltale_record *record)
{
    for (uint32_t i = 0; i < tt_schema_of(record->schema)->base->public.column_count; i++) {
        const struct telltale_counter *counter = record->schema->columns[i].counter;
        if (counter->role == TELLTALE_ROLE_NONE || counter->length > 1)
            tt_set_cell(set, record, i, counter->type == TELLTALE_TEXT ? 0 : TT_UNKNOWN);
    }
}

/* Sums up one process's records, and then adds it to the others: that order gives the spread. */
static void fold_process(const struct summing *work, struct telltale_record **records, size_t count)
{
    struct tt_set *scratch = tt_set_create();
    struct tt_table *views = tt_set_table(scratch, work->digest->schema);
    fold_into_views(work, views, records, count);
    const char *host = records[0]->host;
    for (size_t i = 0; views && i < views->count; i++) {
        struct telltale_record view = *views->records[i];
        tt_merge_seed(scratch, &view);
        tt_fold_across_processes(work->digest, &view);
        if (view.kind == TELLTALE_RECORD_TOTAL && host && view.schema->flags & TELLTALE_BY_HOST) {
            blank_without_role(scratch, &view);
            view.kind = TELLTALE_RECORD_BY_HOST;
            view.name = host;
            tt_fold_across_processes(work->digest, &view);
        }
    }
    work->digest->set->failed |= !scratch || scratch->failed;
    tt_set_destroy(scratch);
}

/* ---- Records that came merged ---- */

/* Makes the per-rank figures of a total unavailable. It is for a total that includes an already
 * merged record, whose division among ranks is lost. */
static void blur(struct tt_set *set, struct telltale_record *view, bool alone)
{
    const struct tt_schema *schema = tt_schema_of(view->schema);
    for (uint32_t i = alone ? schema->base->rule_count : 0; i < schema->rule_count; i++) {
        const struct tt_rule *rule = &schema->rules[i];
        if (rule->from_rank || rule->source_count)
            tt_set_cell(set, view, rule->column,
                        rule->counter.type == TELLTALE_TEXT ? 0 : TT_UNKNOWN);
    }
}

static void fold_merged(const struct summing *work, struct telltale_record *record)
{
    struct tt_set *scratch = tt_set_create();
    struct tt_table *views = tt_set_table(scratch, work->digest->schema);
    fold_into_views(work, views, &record, 1);
    for (size_t i = 0; views && i < views->count; i++) {
        const struct telltale_record *view = views->records[i];
        const struct telltale_record *known = tt_table_find(work->digest, view->kind, view->name);
        uint32_t most =
            known && known->processes > view->processes ? known->processes : view->processes;
        struct telltale_record *total = tt_fold_across_processes(work->digest, view);
        if (total) {
            total->processes = most;
            blur(work->digest->set, total, !known);
        }
    }
    work->digest->set->failed |= !scratch || scratch->failed;
    tt_set_destroy(scratch);
}

/* ---- A table ---- */

static void sum_up(const struct summing *work)
{
    struct telltale_record **records = work->source->records;
    size_t count = work->source->count, merged = 0;
    while (merged < count && records[merged]->rank < 0)
        merged++;
    for (size_t first = merged, next = first; first < count; first = next) {
        while (next < count && records[next]->rank == records[first]->rank)
            next++;
        fold_process(work, records + first, next - first);
    }
    for (size_t i = 0; i < merged; i++)
        fold_merged(work, records[i]);
}

static void take_over_records(const struct summing *work, bool whole_run)
{
    for (size_t i = 0; i < work->source->count; i++) {
        struct telltale_record *record = work->source->records[i];
        if (!whole_run && !(tt_name_selection_marks(work->selection, record) & TT_NAME_SHARED))
            continue;
        tt_merge_seed(work->source->set, record);
        if (whole_run || tt_table_find(work->plain, record->kind, record->name))
            fold_record(work->plain, record);
        else
            tt_table_move(work->plain, work->source, i);
        work->source->records[i] = NULL;
    }
    tt_table_compact(work->source);
}

void tt_summary_add(struct tt_set *summary, struct tt_set *records,
                    const struct tt_name_selection *selection)
{
    bool ready = summary && records && !tt_name_selection_has_failed(selection);
    for (struct tt_table *table = ready ? records->tables : NULL; table; table = table->next) {
        /* Only damage puts a digest's table among the records. */
        if (!table->count || table->schema->base)
            continue;
        struct summing work = {
            .selection = selection,
            .source = table,
            .plain = tt_set_table(summary, table->schema),
        };
        bool whole_run = table->schema->public.scope == TELLTALE_SCOPE_RUN;
        tt_table_sort_by_rank(table);
        if (!whole_run && (work.digest = tt_set_table(summary, tt_schema_digest(table->schema))))
            sum_up(&work);
        take_over_records(&work, whole_run);
    }
    if (summary)
        summary->failed |= !ready || records->failed;
}

struct tt_set *tt_summary_create(struct tt_set *records, const struct tt_name_selection *selection)
{
    struct tt_set *summary = tt_set_create_beside(records);
    tt_summary_add(summary, records, selection);
    return summary;
}

static void fold_into_summary(const struct telltale_record *record, void *summary)
{
    fold_record(tt_set_table(summary, tt_schema_of(record->schema)), record);
}

void tt_summary_fold(struct tt_set *summary, const struct tt_buffer *message)
{
    if (!summary)
        return;
    struct tt_set *tables = tt_set_create();
    summary->failed |=
        message->failed || !tt_visit_sections(tt_input_of(message->data, message->size), tables,
                                              summary, fold_into_summary, summary);
    /* The log's body needs the schemas of all tables, also of those that have nothing in the
     * summary. */
    tt_set_append(summary, tables);
    tt_set_destroy(tables);
}

/* ---- The finish ---- */

static void drop_kind_beyond(struct tt_table *table, enum telltale_record_kind kind, size_t limit)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        count += table->records[i]->kind == kind;
    for (size_t i = 0; count > limit && i < table->count; i++)
        if (table->records[i]->kind == kind)
            table->records[i] = NULL;
    tt_table_compact(table);
}

/* Sorting by kind compresses better, and puts the total first. */
static void order_by_kind(struct tt_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        table->records[i]->rank = (int32_t)table->records[i]->kind;
    tt_table_sort_by_rank(table);
    for (size_t i = 0; i < table->count; i++)
        table->records[i]->rank = -1;
}

void tt_digest_count_hosts(struct tt_set *summary)
{
    const struct tt_table *processes =
        tt_set_find_named(summary, TT_RUN_MODULE, tt_process_table.name, true);
    int64_t hosts = 0, fullest = 0;
    for (size_t i = 0; processes && i < processes->count; i++) {
        const struct telltale_record *host = processes->records[i];
        if (host->kind == TELLTALE_RECORD_BY_HOST) {
            hosts++;
            fullest = host->processes > fullest ? host->processes : fullest;
        }
    }
    if (hosts) {
        tt_run_set_integer(tt_run_record(summary), "RUN_HOSTS", hosts);
        tt_run_set_integer(tt_run_record(summary), "RUN_RANKS_PER_NODE", fullest);
    }
}

void tt_summary_finish(struct tt_set *summary, struct tt_set *records)
{
    const struct tt_table *processes =
        tt_set_find_named(summary, TT_RUN_MODULE, tt_process_table.name, true);
    tt_digest_count_hosts(summary);
    for (struct tt_table *table = summary ? summary->tables : NULL; table; table = table->next) {
        if (table->schema->base) {
            drop_kind_beyond(table, TELLTALE_RECORD_BY_GROUP, MOST_GROUPS);
            drop_kind_beyond(table, TELLTALE_RECORD_BY_HOST,
                             table == processes ? SIZE_MAX : MOST_HOSTS);
            order_by_kind(table);
        } else if (table->schema->public.scope != TELLTALE_SCOPE_RUN && table->count) {
            struct tt_table *into = tt_set_table(records, table->schema);
            for (size_t i = 0; i < table->count; i++)
                tt_table_move(into, table, i);
            tt_table_sort_by_rank(into);
            tt_table_compact(table);
        }
    }
}

struct tt_set *tt_digest_create(struct tt_set *records, uint32_t sharers)
{
    struct tt_name_selection *selection = tt_name_selection_create(records);
    tt_name_selection_prune(selection, sharers, true);
    struct tt_set *digest = tt_summary_create(records, selection);
    tt_summary_finish(digest, records);
    tt_name_selection_destroy(selection);
    if (digest && !digest->failed && !records->failed)
        return digest;
    tt_set_destroy(digest);
    return NULL;
}
