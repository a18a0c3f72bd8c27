/* Reading logs. Link with -ltelltale-log.
 *
 * A log describes itself: it lists its tables, and each table its counters. Opening one reads only
 * its digest; records are streamed through cursors, in bounded memory. One thread at a time may
 * use a log. The library makes these structures, and later releases may add fields at their ends.
 */
#ifndef TELLTALE_LOG_H
#define TELLTALE_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <telltale/counters.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tables and records ---- */

/* One value of a record: a counter, or an element of an array. */
struct telltale_column {
    const char *name;
    const struct telltale_counter *counter;
    uint32_t element;
    int32_t estimated_if; /* a column, or -1 */
};

struct telltale_schema {
    const char *module, *name, *help;
    uint32_t module_version;
    enum telltale_scope scope;
    uint32_t flags; /* of enum telltale_table_flag */
    uint32_t digest_names;
    uint32_t column_count;
    const struct telltale_column *columns;
};

union telltale_value {
    /* Also nanoseconds. It is TELLTALE_UNAVAILABLE for any number that is unavailable, and for a
     * sum that needs more bits: the functions below have that one. */
    int64_t integer;
    uint64_t id;
    double real;
    const char *text; /* NULL if unavailable */
};

/* A signed integer of 128 bits: high * 2^64 + low. */
struct telltale_wide {
    uint64_t low;
    int64_t high;
};

enum telltale_record_kind {
    TELLTALE_RECORD_PLAIN = 0,
    TELLTALE_RECORD_OVERFLOW = 1, /* the sum of what did not fit into the memory budget */
    /* The digest's kinds, each merged over the whole run: */
    TELLTALE_RECORD_TOTAL = 2,    /* all of the table's records; its name is empty */
    TELLTALE_RECORD_BY_NAME = 3,  /* those of one of the heaviest names */
    TELLTALE_RECORD_BY_GROUP = 4, /* those of one group or mount point */
    TELLTALE_RECORD_BY_HOST = 5,  /* those of one host; only counters with a role */
};

struct telltale_record {
    const struct telltale_schema *schema;
    enum telltale_record_kind kind;
    int32_t rank;       /* -1 if merged over processes */
    uint32_t processes; /* how many it was merged from */
    const char *host;   /* NULL if merged or unknown */
    const char *name;
    uint64_t foreign_id;          /* the id that another tool's log gave it, or 0 */
    union telltale_value *values; /* one for each column */
    struct telltale_wide *wide;   /* NULL if all values fit; see telltale_record_wide */
};

/* The index of the column of that name, or -1. */
TELLTALE_PUBLIC int telltale_schema_column(const struct telltale_schema *schema, const char *name);

/* A hash of the name, or the foreign id. */
TELLTALE_PUBLIC uint64_t telltale_record_id(const struct telltale_record *record);
/* The next six functions take -1, a column that the table lacks, as unavailable. */
TELLTALE_PUBLIC bool telltale_record_available(const struct telltale_record *record, int column);
TELLTALE_PUBLIC bool telltale_record_estimated(const struct telltale_record *record, int column);
/* Any number, with durations in seconds and timestamps in seconds since 1970; or NaN. */
TELLTALE_PUBLIC double telltale_record_number(const struct telltale_record *record, int column);
/* An exact integer, with durations and timestamps in nanoseconds; or TELLTALE_UNAVAILABLE, also
 * for a sum that does not fit. A million ranks pass 2^63 nanoseconds in under three hours. */
TELLTALE_PUBLIC int64_t telltale_record_integer(const struct telltale_record *record, int column);
/* The same at any size. Returns false if there is no such integer. */
TELLTALE_PUBLIC bool telltale_record_wide(const struct telltale_record *record, int column,
                                          struct telltale_wide *value);
TELLTALE_PUBLIC const char *telltale_record_text(const struct telltale_record *record, int column);
/* The sum of the single numbers that have that role, as by telltale_record_number; or NaN. */
TELLTALE_PUBLIC double telltale_record_role(const struct telltale_record *record,
                                            enum telltale_role role);

/* How a counter is spread over the processes that have the record, in the units of
 * telltale_record_number. */
struct telltale_spread {
    double least, mean, greatest;
    int32_t least_rank, greatest_rank;
};
/* For a digest record and a counter that has a role. Returns false if it is not known. */
TELLTALE_PUBLIC bool telltale_record_spread(const struct telltale_record *record, int column,
                                            struct telltale_spread *spread);

/* ---- Logs ---- */

enum telltale_problem {
    TELLTALE_FINE = 0,
    TELLTALE_UNREADABLE, /* the system refused: the file is missing, private or a folder */
    TELLTALE_EMPTY,
    TELLTALE_FOREIGN,     /* not a log */
    TELLTALE_UNSUPPORTED, /* a format version or compression that this reader lacks */
    TELLTALE_CUT,
    TELLTALE_DAMAGED,
    TELLTALE_NO_MEMORY,
};

struct telltale_error {
    enum telltale_problem problem;
    char message[256]; /* the cause, without the file's name */
};

struct telltale_log;

struct telltale_log_info {
    const char *format;      /* "telltale" or "darshan" */
    const char *version;     /* of that format */
    const char *compression; /* "zlib", "bzip2" or "none" */
    uint64_t size;           /* of the file */
    const char *damage;      /* why some records are lost, if opening has shown that; or NULL */
};

/* Returns NULL, and fills `error`, if the log's header or digest cannot be read. */
TELLTALE_PUBLIC struct telltale_log *telltale_log_open(const char *path,
                                                       struct telltale_error *error);
TELLTALE_PUBLIC void telltale_log_close(struct telltale_log *log);
TELLTALE_PUBLIC const struct telltale_log_info *telltale_log_info(const struct telltale_log *log);

/* The tables that have records, and NULL after the last. Where ranks chose different counters,
 * several tables have one module and name. */
TELLTALE_PUBLIC const struct telltale_schema *telltale_log_table(const struct telltale_log *log,
                                                                 size_t index);
/* The first table of that module and name, or NULL. With no name, the module's first table. */
TELLTALE_PUBLIC const struct telltale_schema *
telltale_log_find_table(const struct telltale_log *log, const char *module, const char *name);

/* The run's identity: the one record of the table RUN run. Never NULL. */
TELLTALE_PUBLIC const struct telltale_record *telltale_log_run(const struct telltale_log *log);
/* Whether the run may have gone on after its recorded end, so that its times are lower bounds. */
TELLTALE_PUBLIC bool telltale_log_end_is_open(const struct telltale_log *log);

/* A table's digest records, and NULL after the last; they last as long as the log. They start with
 * the table's own columns. For a table of the whole run, these are its plain records. */
TELLTALE_PUBLIC const struct telltale_record *
telltale_log_digest(struct telltale_log *log, const struct telltale_schema *table, size_t index);
/* The digest record of kind TELLTALE_RECORD_TOTAL, or NULL; also for no table. */
TELLTALE_PUBLIC const struct telltale_record *
telltale_log_total(struct telltale_log *log, const struct telltale_schema *table);

struct telltale_cursor;

enum telltale_step { TELLTALE_STEP_PROBLEM = -1, TELLTALE_STEP_END = 0, TELLTALE_STEP_RECORD = 1 };

/* Streams one table's records, or with NULL those of every table, which checks the whole file.
 * Returns NULL if memory runs out. Close cursors before their log. */
TELLTALE_PUBLIC struct telltale_cursor *telltale_cursor_open(struct telltale_log *log,
                                                             const struct telltale_schema *table);
/* The record lasts until the next step. After a problem, further steps give what can be saved. */
TELLTALE_PUBLIC enum telltale_step telltale_cursor_next(struct telltale_cursor *cursor,
                                                        const struct telltale_record **record,
                                                        struct telltale_error *error);
TELLTALE_PUBLIC void telltale_cursor_close(struct telltale_cursor *cursor);

#ifdef __cplusplus
}
#endif
#endif
