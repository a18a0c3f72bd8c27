/* Opening and walking a log that the user named, with each problem reported once. */
#ifndef TT_READING_H
#define TT_READING_H

#include <telltale/log.h>

enum { TT_MOST_REPORTS = 32 };

struct tt_reading {
    const char *path;
    struct telltale_log *log;
    unsigned problems; /* different ones; those past TT_MOST_REPORTS go unreported */
    uint64_t reported[TT_MOST_REPORTS];
};

/* Says why, if it fails, and reports damage that is known from the start. */
bool tt_reading_open(struct tt_reading *reading, const char *path);
/* Gives notice of the modules of a Darshan log that cannot be read, which is no problem. */
void tt_reading_tell_skipped(const struct tt_reading *reading);
/* Returns TT_FAILURE if there was any problem, else TT_SUCCESS. */
int tt_reading_close(struct tt_reading *reading);
void tt_reading_report(struct tt_reading *reading, const char *problem);

/* Return false to stop. */
typedef bool tt_visit(const struct telltale_record *record, void *context);
/* Visits what can be read of a table, or with NULL of every table. */
void tt_reading_walk(struct tt_reading *reading, const struct telltale_schema *table,
                     tt_visit *visit, void *context);

#endif
