#include "runtime/common/recovery/carried_totals.h"

#include "runtime/common/merge/digest.h"
#include "runtime/common/recovery/revision.h"

struct tt_set *tt_carried_create(const struct tt_set *merged, const struct tt_set *digest,
                                 bool by_name)
{
    struct tt_set *carried = tt_set_create();
    for (const struct tt_table *table = merged ? merged->tables : NULL; table;
         table = table->next) {
        if (table->schema->public.scope == TELLTALE_SCOPE_RUN)
            continue;
        struct tt_table *into = tt_set_table(carried, tt_schema_digest(table->schema));
        const struct tt_table *from = tt_set_find(digest, table->schema->key, true);
        for (size_t i = 0; from && i < from->count; i++)
            if (by_name || from->records[i]->kind != TELLTALE_RECORD_BY_NAME)
                tt_table_copy(into, from->records[i]);
    }
    return carried;
}

/* One process's own digest of the carried tables. */
static struct tt_set *summarize(const struct tt_set *records, const struct tt_set *carried,
                                const struct tt_name_selection *selection)
{
    struct tt_set *copy = tt_set_create();
    for (const struct tt_table *table = records->tables; table; table = table->next)
        for (size_t i = 0; i < table->count && tt_set_find(carried, table->schema->key, true); i++)
            tt_table_copy(tt_set_table(copy, table->schema), table->records[i]);
    struct tt_set *summary = tt_summary_create(copy, selection);
    tt_set_destroy(copy);
    return summary;
}

static void revise_totals(struct tt_set *carried, const struct tt_set *before,
                          const struct tt_set *after)
{
    for (struct tt_table *into = carried->tables; into; into = into->next) {
        struct tt_table *old = tt_set_find(before, into->schema->key, true);
        const struct tt_table *new = tt_set_find(after, into->schema->key, true);
        for (size_t i = 0; new &&i < new->count; i++) {
            const struct telltale_record *total = new->records[i];
            /* Other processes' shares of a name that the digest lacked are not known here. */
            if (total->kind != TELLTALE_RECORD_BY_NAME ||
                tt_table_find(into, total->kind, total->name))
                tt_revise(into, tt_table_find(old, total->kind, total->name), total);
        }
    }
}

void tt_carried_add(struct tt_set *carried, const struct tt_process *process, bool revise,
                    const struct tt_name_selection *selection)
{
    if (!carried || !carried->tables)
        return;
    if (process->folded) {
        revise_totals(carried, NULL, process->records);
        return;
    }
    struct tt_set *before = revise ? summarize(process->logged, carried, selection) : NULL;
    struct tt_set *after = summarize(process->records, carried, selection);
    revise_totals(carried, before, after);
    carried->failed |= !after || after->failed || (revise && (!before || before->failed));
    tt_set_destroy(before);
    tt_set_destroy(after);
}

/* A bit for each kind of record that is whole. A digest leaves out too many groups or hosts. */
static unsigned whole_kinds(const struct tt_table *earlier)
{
    unsigned kinds = 0;
    for (size_t i = 0; earlier && i < earlier->count; i++)
        kinds |= 1U << earlier->records[i]->kind % 32;
    return kinds ? kinds : ~0U;
}

static void apply_to_table(struct tt_table *into, struct tt_table *carried, unsigned kinds)
{
    size_t own_count = into->count;
    for (size_t i = 0; i < carried->count; i++) {
        const struct telltale_record *total = carried->records[i];
        if (total->kind == TELLTALE_RECORD_BY_NAME
                ? tt_table_find(into, total->kind, total->name) != NULL
                : kinds & 1U << total->kind % 32)
            tt_table_copy(into, total);
    }
    for (size_t i = 0; i < own_count; i++) {
        const struct telltale_record *own = into->records[i];
        if (own->kind != TELLTALE_RECORD_BY_NAME || tt_table_find(carried, own->kind, own->name))
            into->records[i] = NULL;
    }
    tt_table_compact(into);
}

void tt_carried_apply(struct tt_set *summary, struct tt_set *carried, const struct tt_set *digest)
{
    if (!summary || (summary->failed |= !carried || carried->failed))
        return;
    for (struct tt_table *table = carried->tables; table; table = table->next) {
        struct tt_table *into = tt_set_table(summary, table->schema);
        if (into)
            apply_to_table(into, table, whole_kinds(tt_set_find(digest, table->schema->key, true)));
    }
}
