/* Tables that have no view of their own. */
#include "logutils/views/common/any_table.h"

#include <string.h>

/* Those that have one, or that another table restates. With no name, all of the module's. */
static const struct {
    const char *module, *name;
} with_views[] = {
    {"RUN", NULL},    {"MPI", NULL},     {"POSIX", NULL},     {"STDIO", NULL},
    {"MPI-IO", NULL}, {"DFS", NULL},     {"TIMELINE", NULL},  {"PROC", NULL},
    {"NET", NULL},    {"HW", "nodes"},   {"HW", "processes"}, {"DARSHAN", NULL},
    {"APMPI", NULL},  {"HEATMAP", NULL}, {"DXT_POSIX", NULL}, {"DXT_MPIIO", NULL},
    {"LUSTRE", NULL}, {"REGIONS", NULL}, {"PEERS", NULL},     {"SYNC", NULL},
    {"TRACE", NULL},  {"SAMPLE", NULL},  {"HEAP", NULL},
};

static bool has_view(const struct telltale_schema *schema)
{
    for (size_t i = 0; i < sizeof with_views / sizeof *with_views; i++)
        if (strcmp(schema->module, with_views[i].module) == 0 &&
            (!with_views[i].name || strcmp(schema->name, with_views[i].name) == 0))
            return true;
    return false;
}

static bool is_figure(const struct telltale_counter *counter)
{
    return counter->length == 1 &&
           (counter->type == TELLTALE_INTEGER || counter->type == TELLTALE_REAL ||
            counter->type == TELLTALE_DURATION);
}

/* A sum with an unavailable part is unavailable, so the names may have what the total lacks. */
static bool is_measured(const struct tt_other_table *table, int column)
{
    struct tt_walk names = table->names;
    const struct telltale_record *record = telltale_log_total(names.log, table->schema);
    while (!telltale_record_available(record, column) && (record = tt_next(&names)))
        continue;
    return record;
}

static void choose_columns(struct tt_other_table *table, enum telltale_role role)
{
    for (uint32_t i = 0; i < table->schema->column_count; i++) {
        const struct telltale_counter *counter = table->schema->columns[i].counter;
        if (is_figure(counter) && counter->role == role && (role || counter->unit) &&
            table->column_count < TT_MOST_SHOWN_COLUMNS && is_measured(table, (int)i))
            table->columns[table->column_count++] = (int)i;
    }
}

bool tt_other_table_of(struct telltale_log *log, const struct telltale_schema *schema,
                       struct tt_other_table *table)
{
    static const enum telltale_role roles[] = {TELLTALE_ROLE_TIME, TELLTALE_ROLE_BYTES_IN,
                                               TELLTALE_ROLE_BYTES_OUT, TELLTALE_ROLE_HEADLINE,
                                               TELLTALE_ROLE_CALLS};
    bool whole_run = schema->scope == TELLTALE_SCOPE_RUN;
    *table = (struct tt_other_table){
        .schema = schema,
        .names = {log, schema, whole_run ? TELLTALE_RECORD_PLAIN : TELLTALE_RECORD_BY_NAME, 0},
        .next = table->next,
    };
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        choose_columns(table, roles[i]);
    if (!table->column_count)
        choose_columns(table, TELLTALE_ROLE_NONE);
    if (!table->column_count)
        return false;
    struct tt_walk names = table->names;
    bool named = tt_next(&names);
    if (!(named && schema->flags & TELLTALE_NESTED))
        table->total = telltale_log_total(log, schema);
    return named || table->total;
}

bool tt_next_other_table(struct telltale_log *log, struct tt_other_table *table)
{
    for (const struct telltale_schema *schema; (schema = telltale_log_table(log, table->next++));)
        if (!has_view(schema) && tt_other_table_of(log, schema, table))
            return true;
    return false;
}
