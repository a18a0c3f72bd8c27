/* The JSON format of `telltale parse`: one document, with each record on a line of its own. */
#include "logutils/commands/parse/dump.h"
#include "logutils/util/vocabulary.h"
#include "runtime/common/format/run_tables.h"

/* Records are streamed. The other arrays are small, and are buffered until the records end. */
enum section { TOTALS, FILES, PERF, TABLES, SECTIONS };
static const char *const section_names[SECTIONS] = {"totals", "files", "perf", "tables"};
static struct tt_output sections[SECTIONS];
static bool any_record;

static void print_key(struct tt_output *out, const char *key)
{
    tt_print_json(out, key);
    tt_print_char(out, ':');
}

static void print_member(struct tt_output *out, const char *before, const char *text)
{
    tt_print(out, before);
    tt_print_json(out, text);
}

/* Starts an array's next object, with the current table's module and name. */
static void start_object(const struct tt_dump *dump, struct tt_output *out, bool first)
{
    print_member(out, first ? "\n{\"module\":" : ",\n{\"module\":", dump->table->module);
    print_member(out, ",\"table\":", dump->table->name);
}

static struct tt_output *start_in_section(const struct tt_dump *dump, enum section section)
{
    start_object(dump, &sections[section], sections[section].size == 0);
    return &sections[section];
}

static void print_counters(struct tt_output *out, const struct telltale_record *record)
{
    tt_print_char(out, '{');
    for (uint32_t i = 0; i < record->schema->column_count; i++) {
        const struct telltale_column *column = &record->schema->columns[i];
        tt_print(out, i ? "," : "");
        print_key(out, column->name);
        tt_print_column(out, TT_STYLE_JSON, column->counter->type, record, i, 0);
    }
    tt_print_char(out, '}');
}

static void print_by_name(struct tt_dump *dump, const char *key, const char *table,
                          enum telltale_record_kind kind)
{
    tt_printf(dump->out, ",\n\"%s\":{", key);
    struct tt_walk walk = tt_walk_run(dump->reading.log, table, kind);
    const char *separator = "";
    for (const struct telltale_record *record; (record = tt_next(&walk));) {
        tt_print(dump->out, separator);
        print_key(dump->out, record->name);
        if (kind == TELLTALE_RECORD_BY_HOST)
            tt_printf(dump->out, "{\"processes\":%u}", record->processes);
        else
            print_counters(dump->out, record);
        separator = ",";
    }
    tt_print_char(dump->out, '}');
}

static void begin(struct tt_dump *dump)
{
    const struct telltale_log_info *info = telltale_log_info(dump->reading.log);
    const struct telltale_record *run = telltale_log_run(dump->reading.log);
    print_member(dump->out, "{\"format\":", info->format);
    print_member(dump->out, ",\"version\":", info->version);
    print_member(dump->out, ",\"compression\":", info->compression);
    print_member(dump->out, ",\"ending\":", tt_ending_name(tt_run_integer(run, "RUN_ENDING")));
    tt_printf(dump->out, ",\"end_is_open\":%s", tt_run_end_is_open(run) ? "true" : "false");
    tt_print(dump->out, ",\n\"run\":");
    print_counters(dump->out, run);
    print_by_name(dump, "modules", "modules", TELLTALE_RECORD_PLAIN);
    print_by_name(dump, "notes", "notes", TELLTALE_RECORD_PLAIN);
    print_by_name(dump, "hosts", "processes", TELLTALE_RECORD_BY_HOST);
    tt_print(dump->out, ",\n\"records\":[");
}

static void describe_table(struct tt_dump *dump)
{
    struct tt_output *out = start_in_section(dump, TABLES);
    tt_printf(out, ",\"version\":%u", dump->table->module_version);
    print_member(out, ",\"scope\":", tt_scope_word(dump->table->scope));
    print_member(out, ",\"help\":", dump->table->help);
    tt_print(out, ",\"counters\":{");
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        const struct telltale_column *column = &dump->table->columns[field->column];
        tt_print(out, field > dump->fields ? "," : "");
        print_key(out, column->name);
        print_member(out, "{\"type\":", tt_type_word(field->type));
        print_member(out, ",\"unit\":", tt_unit_word(column->counter->unit));
        print_member(out, ",\"merge\":", tt_merge_word(column->counter->merge));
        print_member(out, ",\"help\":", column->counter->help);
        tt_print_char(out, '}');
    }
    tt_print(out, "}}");
}

static void finish_record(const struct tt_dump *dump, struct tt_output *out,
                          const struct telltale_record *record)
{
    print_member(out, ",\"kind\":", tt_kind_word(record->kind));
    tt_print(out, ",\"processes\":");
    tt_print_unsigned(out, record->processes);
    tt_print(out, ",\"counters\":{");
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        if (field > dump->fields)
            tt_print_char(out, ',');
        tt_dump_field(dump, out, TT_STYLE_JSON, field, record);
    }
    tt_print(out, "},\"estimated\":[");
    const char *separator = "";
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        if (tt_field_estimated(field, record)) {
            print_member(out, separator, dump->table->columns[field->column].name);
            separator = ",";
        }
    }
    tt_print(out, "]}");
}

static void print_record(struct tt_dump *dump, const struct telltale_record *record)
{
    struct tt_output *out = dump->out;
    start_object(dump, out, !any_record);
    any_record = true;
    tt_print(out, ",\"rank\":");
    tt_print_integer(out, record->rank);
    print_member(out, ",\"host\":", record->host);
    tt_print(out, ",\"id\":");
    tt_print_id(out, TT_STYLE_JSON, telltale_record_id(record));
    print_member(out, ",\"name\":", record->name);
    print_member(out, ",\"mount\":", telltale_record_text(record, dump->mount_column));
    print_member(out, ",\"file_system\":", telltale_record_text(record, dump->file_system_column));
    finish_record(dump, out, record);
}

static void print_total(struct tt_dump *dump, const struct telltale_record *record)
{
    finish_record(dump, start_in_section(dump, TOTALS), record);
}

static void print_files(struct tt_dump *dump, const struct tt_figures *figures)
{
    struct tt_output *out = start_in_section(dump, FILES);
    for (int class = 0; class < figures->class_count; class ++) {
        tt_printf(out, ",\"%s\":", tt_file_class_names[class]);
        for (int figure = 0; figure < TT_FILE_FIGURES; figure++) {
            tt_printf(out, "%c\"%s\":", figure ? ',' : '{', tt_file_figure_names[figure]);
            tt_print_whole(out, TT_STYLE_JSON, figures->files[class][figure]);
        }
        tt_print_char(out, '}');
    }
    tt_print_char(out, '}');
}

static void print_perf(struct tt_dump *dump, const struct tt_figures *figures)
{
    struct tt_output *out = start_in_section(dump, PERF);
    for (int figure = 0; figure < TT_PERF_FIGURES; figure++) {
        tt_printf(out, ",\"%s\":", tt_perf_rows[figure].name);
        tt_dump_perf_figure(out, TT_STYLE_JSON, figures, figure);
    }
    tt_printf(out, ",\"exceeds_run_time\":%s}", figures->exceeds_run_time ? "true" : "false");
}

static void end(struct tt_dump *dump)
{
    for (int section = 0; section < SECTIONS; section++) {
        tt_printf(dump->out, "],\n\"%s\":[", section_names[section]);
        if (sections[section].size)
            tt_print_bytes(dump->out, sections[section].data, sections[section].size);
        tt_output_free(&sections[section]);
    }
    tt_printf(dump->out, "],\n\"problems\":%u}\n", dump->reading.problems);
}

const struct tt_dump_format tt_json_dump = {
    .begin = begin,
    .label = print_key,
    .table = describe_table,
    .record = print_record,
    .total = print_total,
    .files = print_files,
    .perf = print_perf,
    .end = end,
};
