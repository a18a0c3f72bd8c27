/* The report's sections on MPI functions, on files, and on tables without a view of their own. */
#include <stdlib.h>

#include "logutils/views/common/histogram.h"
#include "logutils/views/pages/report.h"

enum { MOST_ROWS = 200, MOST_BARS = 8, MOST_MOUNTS = 32, MOST_HISTOGRAMS = 4 };

static void role_cell(struct tt_output *out, const struct telltale_record *record,
                      enum telltale_role role, tt_humanize *humanize)
{
    tt_html_marked_cell(out, telltale_record_role(record, role), humanize,
                        tt_role_is_estimate(record, role));
}

static void histogram_chart(struct tt_output *out, const struct telltale_record *record,
                            enum telltale_role role, unsigned index, const char *title,
                            unsigned style)
{
    struct tt_histogram histogram = tt_histogram_of(record, role, index);
    if (histogram.bins)
        tt_histogram_chart(out, &histogram, title ? title : histogram.counter->name, style);
}

static void histogram_cell(struct tt_output *out, const struct telltale_record *record,
                           enum telltale_role role, unsigned index)
{
    struct tt_histogram histogram = tt_histogram_of(record, role, index);
    tt_histogram_cell(out, &histogram);
}

/* ---- MPI ---- */

static void add_function(struct tt_output *out, const struct tt_profile *profile,
                         const struct telltale_record *function)
{
    bool estimated = tt_role_is_estimate(function, TELLTALE_ROLE_TIME);
    tt_html_row(out);
    tt_html_text_cell(out, function->name);
    tt_html_share_cell(out, tt_share_of_run(profile, tt_time_of(function)));
    tt_html_marked_cell(out, tt_time_of(function) / profile->processes, tt_human_seconds,
                        estimated);
    tt_html_marked_cell(out, tt_spread(function, "MPI_F_TIME").greatest, tt_human_seconds,
                        estimated);
    role_cell(out, function, TELLTALE_ROLE_CALLS, tt_human_number);
    role_cell(out, function, TELLTALE_ROLE_BYTES_OUT, tt_human_bytes);
    role_cell(out, function, TELLTALE_ROLE_BYTES_IN, tt_human_bytes);
    histogram_cell(out, function, TELLTALE_ROLE_SIZE_HISTOGRAM, 0);
    histogram_cell(out, function, TELLTALE_ROLE_DURATION_HISTOGRAM, 0);
}

void tt_report_mpi(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    const struct telltale_record *functions[MOST_ROWS], *total = profile->mpi.total;
    size_t count = tt_heaviest(tt_walk_of(profile, &profile->mpi, TELLTALE_RECORD_BY_NAME),
                               functions, MOST_ROWS);
    if (!count)
        return;
    tt_html_table(out);
    tt_html_text_column(out, "Function");
    tt_html_number_columns(out, "Share of the run|Time, average rank|Time, slowest rank|Calls|Sent|"
                                "Received|Sizes|Durations");
    tt_html_table_body(out);
    for (size_t i = 0; i < count; i++)
        add_function(out, profile, functions[i]);
    tt_html_table_end(out);
    tt_html_note(out, "Calls and bytes are summed over ranks. The small histograms have the bins "
                      "of those below. Click a heading to sort.");
    tt_html_group(out, "charts");
    histogram_chart(out, total, TELLTALE_ROLE_SIZE_HISTOGRAM, 0, "Message sizes", TT_STYLE_MPI);
    histogram_chart(out, total, TELLTALE_ROLE_DURATION_HISTOGRAM, 0, "Durations of calls",
                    TT_STYLE_MPI);
    tt_html_group_end(out);
}

/* ---- Files ---- */

static void begin_files(struct tt_output *out, const char *heading, const char *first_column)
{
    tt_html_heading(out, heading);
    tt_html_table(out);
    tt_html_text_column(out, first_column);
    tt_html_text_column(out, "Type");
    tt_html_text_column(out, "Interface");
    tt_html_number_columns(out, "Share of the run|Of that, metadata|Read|Written|Calls|Ranks");
    tt_html_table_body(out);
}

static void add_file(struct tt_output *out, const struct tt_profile *profile,
                     struct tt_layered_file file)
{
    const struct telltale_record *record = file.record;
    double metadata = tt_ratio(tt_module_number(record, "F_META_TIME"), tt_time_of(record));
    tt_html_row(out);
    tt_html_text_cell(out, record->name);
    tt_html_text_cell(out, telltale_record_text(
                               record, tt_role_column(record->schema, TELLTALE_ROLE_FILE_SYSTEM)));
    tt_html_text_cell(out, file.layer->name);
    tt_html_share_cell(out, tt_share_of_run(profile, tt_time_of(record)));
    tt_html_cell(out, tt_clamp(metadata, 0, 1), tt_human_percent);
    role_cell(out, record, TELLTALE_ROLE_BYTES_IN, tt_human_bytes);
    role_cell(out, record, TELLTALE_ROLE_BYTES_OUT, tt_human_bytes);
    tt_html_cell(out, tt_calls_of(record), tt_human_number);
    tt_html_cell(out, record->processes, tt_human_whole);
}

static void list_file_systems(struct tt_output *out, const struct tt_profile *profile)
{
    size_t listed = 0;
    TT_EACH_FILE_LAYER (layer, &profile->layers) {
        const struct telltale_record *mounts[MOST_MOUNTS];
        struct tt_walk walk = tt_walk_of(profile, &layer->source, TELLTALE_RECORD_BY_GROUP);
        for (size_t i = 0, count = tt_heaviest(walk, mounts, MOST_MOUNTS); i < count; i++) {
            if (!listed++)
                begin_files(out, "File systems", "Mount point");
            add_file(out, profile, (struct tt_layered_file){mounts[i], layer});
        }
    }
    if (listed)
        tt_html_table_end(out);
    TT_EACH_LAYER (upper, &profile->layers)
        for (size_t i = 0; listed && i < profile->layers.count; i++)
            if (upper->carriers >> i & 1)
                tt_html_note(out, "%s includes the calls that %s made, so the rows do not add up.",
                             profile->layers.items[i].name, upper->name);
}

void tt_report_files(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    struct tt_layered_file files[MOST_ROWS];
    size_t count = tt_heaviest_files(profile->log, &profile->layers, files, MOST_ROWS);
    if (count)
        begin_files(out, "The heaviest files", "File");
    for (size_t i = 0; i < count; i++)
        add_file(out, profile, files[i]);
    if (count)
        tt_html_table_end(out);
    list_file_systems(out, profile);
    if (!out->size)
        return;
    tt_html_group(out, "charts");
    TT_EACH_FILE_LAYER (layer, &profile->layers) {
        for (unsigned writes = 0; writes < 2; writes++) {
            char title[48];
            snprintf(title, sizeof title, "Sizes of %s %s", layer->name,
                     writes ? "writes" : "reads");
            histogram_chart(out, layer->source.total, TELLTALE_ROLE_SIZE_HISTOGRAM, writes, title,
                            TT_STYLE_IO);
        }
    }
    tt_html_group_end(out);
}

/* ---- Any table ---- */

static void add_record(struct tt_output *out, const struct tt_other_table *table, const char *name,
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

static void draw_charts(struct tt_output *out, const struct tt_other_table *table,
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
        histogram_chart(out, table->total, TELLTALE_ROLE_SIZE_HISTOGRAM, i, NULL, 0);
        histogram_chart(out, table->total, TELLTALE_ROLE_DURATION_HISTOGRAM, i, NULL, 0);
    }
    tt_html_group_end(out);
}

void tt_report_table(struct tt_output *out, const struct tt_other_table *table)
{
    const struct telltale_schema *schema = table->schema;
    const struct telltale_record *records[MOST_ROWS];
    size_t count = tt_heaviest(table->names, records, MOST_ROWS);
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

void tt_report_other_tables(struct tt_output *out, struct tt_run_subject *subject)
{
    for (struct tt_other_table table = {0}; tt_next_other_table(subject->profile.log, &table);)
        tt_report_table(out, &table);
}
