/* What `telltale parse` shares with its formats. */
#ifndef TT_DUMP_H
#define TT_DUMP_H

#include "logutils/analysis/lookup.h"
#include "logutils/analysis/reading.h"
#include "logutils/commands/parse/file_figures.h"
#include "logutils/util/value.h"

/* A column that gets a line, worked out once for all records of its table. */
struct tt_printed_field {
    uint32_t column;
    enum telltale_type type;
    bool may_be_estimated;
    uint32_t label, label_size; /* in `labels` */
};

struct tt_dump {
    struct tt_reading reading;
    struct tt_output *out;
    const char *modules; /* those that were asked for, or NULL */
    bool base, total, file, perf, show_incomplete;

    /* The current table: */
    const struct telltale_schema *table;
    int64_t origin; /* of its timestamps */
    int mount_column, file_system_column;
    struct tt_printed_field *fields, *fields_end;
    struct tt_output labels;

    struct tt_output prefix, suffix; /* the text that all lines of a record share */
};

struct tt_dump_format {
    bool run_in_header; /* the tables of RUN get lines only if that module is asked for */
    void (*begin)(struct tt_dump *dump);
    /* Optional: whether to show a table that the options allow. */
    bool (*shows)(const struct tt_dump *dump, const struct telltale_schema *table);
    /* Prints the label that precedes each value of that column. */
    void (*label)(struct tt_output *out, const char *column);
    void (*table)(struct tt_dump *dump); /* optional */
    void (*record)(struct tt_dump *dump, const struct telltale_record *record);
    /* Optional, for a format that makes its own totals; `total` then gets no record. */
    void (*add_to_total)(struct tt_dump *dump, const struct telltale_record *record);
    void (*total)(struct tt_dump *dump, const struct telltale_record *record);
    void (*files)(struct tt_dump *dump, const struct tt_figures *figures);
    void (*perf)(struct tt_dump *dump, const struct tt_figures *figures);
    void (*end)(struct tt_dump *dump); /* optional */
};
extern const struct tt_dump_format tt_text_dump, tt_csv_dump, tt_json_dump, tt_darshan_dump;

/* The `#` lines that open a text dump. */
void tt_dump_header(struct tt_dump *dump);
/* The header's lines from "log version" to "run time". */
void tt_dump_job(struct tt_output *out, const struct telltale_log_info *info,
                 const struct telltale_record *run);
/* Sets the columns before and after a text line's counter and value. `unknown` stands for a mount
 * point or file system that is not known. */
void tt_text_set_affixes(struct tt_dump *dump, const struct telltale_record *record,
                         const char *unknown);
/* The `label` of both text formats. */
void tt_text_label(struct tt_output *out, const char *column);
/* Like tt_printf, but knows only %s, and escapes each argument. NULL prints nothing. */
void tt_dump_printf(struct tt_output *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline __attribute__((always_inline)) void
tt_dump_field(const struct tt_dump *dump, struct tt_output *out, enum tt_style style,
              const struct tt_printed_field *field, const struct telltale_record *record)
{
    tt_print_bytes(out, dump->labels.data + field->label, field->label_size);
    tt_print_column(out, style, field->type, record, field->column, dump->origin);
}

static inline void tt_dump_perf_figure(struct tt_output *out, enum tt_style style,
                                       const struct tt_figures *figures, int figure)
{
    if (tt_perf_rows[figure].type == TELLTALE_REAL)
        tt_print_value(out, style, TELLTALE_REAL,
                       (union telltale_value){.real = figures->perf[figure].real}, 0);
    else
        tt_print_whole(out, style, figures->perf[figure].whole);
}

static inline bool tt_field_estimated(const struct tt_printed_field *field,
                                      const struct telltale_record *record)
{
    return field->may_be_estimated && telltale_record_estimated(record, (int)field->column);
}

#endif
