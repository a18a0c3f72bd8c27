#include "logutils/views/common/any_table.h"

#include <stdlib.h>

#include "logutils/util/html/chart.h"
#include "logutils/util/html/table.h"
#include "logutils/views/common/histogram.h"
#include "logutils/views/common/record.h"

enum { MOST_BARS = 8, MOST_HISTOGRAMS = 4 };

static bool is_figure(const struct telltale_counter *counter)
{
    return counter->length == 1 &&
           (counter->type == TELLTALE_INTEGER || counter->type == TELLTALE_REAL ||
            counter->type == TELLTALE_DURATION);
}

/* A sum with an unavailable part is unavailable, so the names may have what the total lacks. */
static bool is_measured(const struct tt_any_table *table, int column)
{
    struct tt_walk names = table->names;
    const struct telltale_record *record = telltale_log_total(names.log, table->schema);
    while (!telltale_record_available(record, column) && (record = tt_next(&names)))
        continue;
    return record;
}

static void choose_columns(struct tt_any_table *table, enum telltale_role role)
{
    for (uint32_t i = 0; i < table->schema->column_count; i++) {
        const struct telltale_counter *counter = table->schema->columns[i].counter;
        if (is_figure(counter) && counter->role == role && (role || counter->unit) &&
            table->column_count < TT_MOST_SHOWN_COLUMNS && is_measured(table, (int)i))
            table->columns[table->column_count++] = (int)i;
    }
}

bool tt_any_table_of(struct telltale_log *log, const struct telltale_schema *schema,
                     struct tt_any_table *table)
{
    static const enum telltale_role roles[] = {TELLTALE_ROLE_TIME, TELLTALE_ROLE_BYTES_IN,
                                               TELLTALE_ROLE_BYTES_OUT, TELLTALE_ROLE_HEADLINE,
                                               TELLTALE_ROLE_CALLS};
    bool whole_run = schema->scope == TELLTALE_SCOPE_RUN;
    *table = (struct tt_any_table){
        .schema = schema,
        .names = {log, schema, whole_run ? TELLTALE_RECORD_PLAIN : TELLTALE_RECORD_BY_NAME, 0},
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

/* ---- In the report ---- */

static void add_record(struct tt_output *out, const struct tt_any_table *table, const char *name,
                       const struct telltale_record *record)
{
    tt_html_row(out);
    tt_html_text_cell(out, name);
    for (size_t i = 0; i < table->column_count; i++) {
        int column = table->columns[i];
        tt_html_marked_cell(out, telltale_record_number(record, column),
                            tt_human_for(table->schema->columns[column].counter->unit),
                            telltale_record_estimated(record, column));
    }
}

/* A parent, then its children: the semicolon sorts before any other character. */
static int parent_first(const void *left, const void *right)
{
    const char *one = (*(const struct telltale_record *const *)left)->name;
    const char *other = (*(const struct telltale_record *const *)right)->name;
    for (; *one && *one == *other; one++)
        other++;
    return (*one == ';' ? 1 : 2 * (uint8_t)*one) - (*other == ';' ? 1 : 2 * (uint8_t)*other);
}

static void draw_charts(struct tt_output *out, const struct tt_any_table *table,
                        const struct telltale_record **records, size_t count)
{
    const struct telltale_column *column = &table->schema->columns[table->columns[0]];
    struct tt_bar bars[MOST_BARS];
    count = count < MOST_BARS ? count : MOST_BARS;
    for (size_t i = 0; i < count; i++)
        bars[i] = (struct tt_bar){records[i]->name,
                                  telltale_record_number(records[i], table->columns[0]), 0};
    tt_html_group(out, "charts");
    if (count > 1)
        tt_chart_bars(out, column->name, bars, count, tt_human_for(column->counter->unit));
    for (unsigned i = 0; i < MOST_HISTOGRAMS; i++) {
        tt_histogram_chart(out, table->total, TELLTALE_ROLE_SIZE_HISTOGRAM, i, NULL, 0);
        tt_histogram_chart(out, table->total, TELLTALE_ROLE_DURATION_HISTOGRAM, i, NULL, 0);
    }
    tt_html_group_end(out);
}

void tt_report_table(struct tt_output *out, const struct tt_any_table *table)
{
    const struct telltale_schema *schema = table->schema;
    const struct telltale_record *records[TT_MOST_ROWS];
    size_t count = tt_heaviest(table->names, records, TT_MOST_ROWS);
    tt_html(out, "<h3>%s: %s</h3><p class='note'>%s</p>", schema->module, schema->name,
            schema->help ? schema->help : "");
    draw_charts(out, table, records, count);
    if (schema->flags & TELLTALE_NESTED)
        qsort(records, count, sizeof(const struct telltale_record *), parent_first);
    tt_html_table(out);
    tt_html_text_column(out, "Name");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct telltale_column *column = &schema->columns[table->columns[i]];
        tt_html(out, "<th title='%s'>%s</th>", column->counter->help ? column->counter->help : "",
                column->name);
    }
    tt_html_table_body(out);
    if (table->total)
        add_record(out, table, "(whole run)", table->total);
    for (size_t i = 0; i < count; i++)
        add_record(out, table, records[i]->name, records[i]);
    tt_html_table_end(out);
}
