/* The CSV format of `telltale parse`: one row for each value, under one line of headings. */
#include "logutils/commands/parse/dump.h"
#include "logutils/util/vocabulary.h"

static void print_headings(struct tt_dump *dump)
{
    tt_print(dump->out,
             "module,table,kind,rank,host,id,name,mount,file_system,counter,value,estimated\n");
}

static void print_cell(struct tt_output *out, const char *text)
{
    tt_print_csv(out, text);
    tt_print_char(out, ',');
}

static void start_row(const struct tt_dump *dump, struct tt_output *out, const char *kind)
{
    print_cell(out, dump->table->module);
    print_cell(out, dump->table->name);
    print_cell(out, kind);
}

static void print_record(struct tt_dump *dump, const struct telltale_record *record)
{
    struct tt_output *out = dump->out, *prefix = &dump->prefix;
    prefix->size = 0;
    start_row(dump, prefix, tt_kind_word(record->kind));
    if (record->kind == TELLTALE_RECORD_TOTAL) {
        tt_print(prefix, ",,,,,,");
    } else {
        tt_print_integer(prefix, record->rank);
        tt_print_char(prefix, ',');
        print_cell(prefix, record->host);
        tt_print_unsigned(prefix, telltale_record_id(record));
        tt_print_char(prefix, ',');
        print_cell(prefix, record->name);
        print_cell(prefix, telltale_record_text(record, dump->mount_column));
        print_cell(prefix, telltale_record_text(record, dump->file_system_column));
    }
    for (const struct tt_printed_field *field = dump->fields; field < dump->fields_end; field++) {
        tt_print_bytes(out, prefix->data, prefix->size);
        tt_dump_field(dump, out, TT_STYLE_CSV, field, record);
        tt_print_bytes(out, tt_field_estimated(field, record) ? ",1\n" : ",0\n", 3);
    }
}

static void start_figure(struct tt_dump *dump, const char *kind, const char *name,
                         const char *counter)
{
    start_row(dump, dump->out, kind);
    tt_printf(dump->out, ",,,%s,,,%s,", name, counter);
}

static void print_files(struct tt_dump *dump, const struct tt_figures *figures)
{
    for (int class = 0; class < figures->class_count; class ++) {
        for (int figure = 0; figure < TT_FILE_FIGURES; figure++) {
            start_figure(dump, "file", tt_file_class_names[class], tt_file_figure_names[figure]);
            tt_print_whole(dump->out, TT_STYLE_CSV, figures->files[class][figure]);
            tt_print(dump->out, ",\n");
        }
    }
}

static void print_perf(struct tt_dump *dump, const struct tt_figures *figures)
{
    for (int figure = 0; figure < TT_PERF_FIGURES; figure++) {
        start_figure(dump, "perf", "", tt_perf_rows[figure].name);
        tt_dump_perf_figure(dump->out, TT_STYLE_CSV, figures, figure);
        tt_print(dump->out, ",\n");
    }
    start_figure(dump, "perf", "", "exceeds_run_time");
    tt_printf(dump->out, "%d,\n", figures->exceeds_run_time);
}

const struct tt_dump_format tt_csv_dump = {
    .begin = print_headings,
    .label = print_cell,
    .record = print_record,
    .total = print_record,
    .files = print_files,
    .perf = print_perf,
};
