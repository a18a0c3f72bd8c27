/* The figures of `parse --file` and `--perf`, by darshan-parser's formulas. They apply to any
 * table that has Darshan's counters of bytes and time. */
#ifndef TT_FILE_FIGURES_H
#define TT_FILE_FIGURES_H

#include "runtime/common/format/wide.h"

enum {
    TT_FILES_TOTAL,
    TT_FILES_READ_ONLY,
    TT_FILES_WRITE_ONLY,
    TT_FILES_READ_WRITE,
    TT_FILES_UNIQUE,
    TT_FILES_SHARED,
    TT_FILES_OVERFLOW, /* the files of overflow records, whose number is not known */
    TT_FILE_CLASSES
};
enum { TT_FILE_COUNT, TT_FILE_BYTES, TT_FILE_OFFSET, TT_FILE_FIGURES };

enum {
    TT_PERF_BYTES,
    TT_PERF_IO_TIME,
    TT_PERF_META_TIME,
    TT_PERF_READ_WRITE_TIME,
    TT_PERF_SLOWEST_RANK,
    TT_PERF_SHARED_TIME,
    TT_PERF_TIME,
    TT_PERF_RATE,
    TT_PERF_FIGURES
};

struct tt_figures {
    int class_count;        /* without TT_FILES_OVERFLOW, unless there is an overflow record */
    bool both_kinds_shared; /* there are merged files, and files with several records */
    bool exceeds_run_time;  /* TT_PERF_TIME is longer than the run, so the rate is too low */
    tt_int128 files[TT_FILE_CLASSES][TT_FILE_FIGURES];
    union tt_perf_value {
        tt_int128 whole;
        double real;
    } perf[TT_PERF_FIGURES];
};

extern const char *const tt_file_class_names[TT_FILE_CLASSES];
extern const char *const tt_file_figure_names[TT_FILE_FIGURES];
extern const struct tt_perf_row {
    const char *name;
    enum telltale_type type;
    const char *before, *after; /* what darshan-parser prints around the name and value */
} tt_perf_rows[TT_PERF_FIGURES];

/* Takes memory for each rank, and with `by_file` for each file. */
struct tt_file_tally;
/* Returns NULL for a table that lacks those counters. */
struct tt_file_tally *tt_tally_create(const struct telltale_schema *table, bool by_file);
void tt_tally_add(struct tt_file_tally *tally, const struct telltale_record *record);
struct tt_figures tt_tally_figures(const struct tt_file_tally *tally, double run_time);
void tt_tally_destroy(struct tt_file_tally *tally);

#endif
