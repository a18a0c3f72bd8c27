/* The text format of `telltale parse`: darshan-parser's eight columns. */
#include <stdarg.h>

#include "logutils/commands/parse/dump.h"

void tt_dump_printf(struct tt_output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *next; (next = strstr(format, "%s")); format = next + 2) {
        tt_print_bytes(out, format, (size_t)(next - format));
        tt_print_escaped(out, va_arg(arguments, const char *));
    }
    tt_print(out, format);
    va_end(arguments);
}

void tt_text_label(struct tt_output *out, const char *column)
{
    tt_dump_printf(out, "%s\t", column);
}

static void print_table(struct tt_dump *dump)
{
    const struct telltale_schema *table = dump->table;
    tt_dump_printf(dump->out, "\n# %s module data\n", table->module);
    if (!dump->base)
        return;
    tt_dump_printf(dump->out, "# table %s: %s\n", table->name, table->help);
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        const struct telltale_column *column = &table->columns[field->column];
        if (column->element == 0)
            tt_dump_printf(dump->out, "#   %s: %s\n", column->counter->name, column->counter->help);
    }
    tt_print(dump->out, "#<module>\t<rank>\t<record id>\t<counter>\t<value>\t<record name>\t"
                        "<mount pt>\t<fs type>\n");
}

/* No column is free for these marks, so they stand in comments above the record's lines. */
static void print_marks(struct tt_dump *dump, const struct telltale_record *record)
{
    if (record->kind == TELLTALE_RECORD_OVERFLOW)
        tt_print(dump->out, "# overflow: the next record sums up what did not fit in memory\n");
    bool any = false;
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        if (tt_field_estimated(field, record)) {
            tt_dump_printf(dump->out, any ? " %s" : "# estimated: %s",
                           dump->table->columns[field->column].name);
            any = true;
        }
    }
    if (any)
        tt_print_char(dump->out, '\n');
}

void tt_text_set_affixes(struct tt_dump *dump, const struct telltale_record *record,
                         const char *unknown)
{
    struct tt_output *prefix = &dump->prefix, *suffix = &dump->suffix;
    const char *mount = telltale_record_text(record, dump->mount_column);
    const char *file_system = telltale_record_text(record, dump->file_system_column);
    prefix->size = suffix->size = 0;
    tt_text_label(prefix, dump->table->module);
    tt_print_integer(prefix, record->rank);
    tt_print_char(prefix, '\t');
    tt_print_unsigned(prefix, telltale_record_id(record));
    tt_print_char(prefix, '\t');
    tt_dump_printf(suffix, "\t%s\t%s\t%s\n", record->name, mount ? mount : unknown,
                   file_system ? file_system : unknown);
}

static void print_record(struct tt_dump *dump, const struct telltale_record *record)
{
    struct tt_output *out = dump->out, *prefix = &dump->prefix, *suffix = &dump->suffix;
    tt_text_set_affixes(dump, record, "UNKNOWN");
    print_marks(dump, record);
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        tt_print_bytes(out, prefix->data, prefix->size);
        tt_dump_field(dump, out, TT_STYLE_TEXT, field, record);
        tt_print_bytes(out, suffix->data, suffix->size);
    }
}

static void print_total(struct tt_dump *dump, const struct telltale_record *record)
{
    print_marks(dump, record);
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        tt_dump_printf(dump->out, "total_%s: ", dump->table->columns[field->column].name);
        tt_print_column(dump->out, TT_STYLE_TEXT, field->type, record, field->column, dump->origin);
        tt_print_char(dump->out, '\n');
    }
}

static void print_files(struct tt_dump *dump, const struct tt_figures *figures)
{
    tt_print(dump->out, "# <kind of file>: <files> <bytes read and written> <highest offset>\n");
    for (int class = 0; class < figures->class_count; class ++) {
        tt_printf(dump->out, "# %s:", tt_file_class_names[class]);
        for (int figure = 0; figure < TT_FILE_FIGURES; figure++) {
            tt_print_char(dump->out, ' ');
            tt_print_whole(dump->out, TT_STYLE_TEXT, figures->files[class][figure]);
        }
        tt_print_char(dump->out, '\n');
    }
}

static void print_perf(struct tt_dump *dump, const struct tt_figures *figures)
{
    for (int figure = 0; figure < TT_PERF_FIGURES; figure++) {
        const struct tt_perf_row *row = &tt_perf_rows[figure];
        tt_printf(dump->out, "# %s%s: ", row->before, row->name);
        tt_dump_perf_figure(dump->out, TT_STYLE_TEXT, figures, figure);
        tt_printf(dump->out, "%s\n", row->after);
    }
    if (figures->exceeds_run_time)
        tt_print(dump->out,
                 "# WARNING: this I/O time exceeds the run time, so the rate is too low: "
                 "it adds up threads or ranks that worked at the same time\n");
}

const struct tt_dump_format tt_text_dump = {
    .run_in_header = true,
    .begin = tt_dump_header,
    .label = tt_text_label,
    .table = print_table,
    .record = print_record,
    .total = print_total,
    .files = print_files,
    .perf = print_perf,
};
