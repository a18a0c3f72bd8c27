/* The `#` lines that open a text dump: darshan-parser's keys, then the rest of the module RUN. */
#include <ctype.h>
#include <time.h>

#include "logutils/commands/parse/dump.h"
#include "runtime/common/format/run_tables.h"

enum { NANOSECONDS = 1000000000 };

static void print_counter(struct tt_output *out, const char *key,
                          const struct telltale_record *record, int column)
{
    tt_dump_printf(out, "# %s: ", key);
    if (column < 0)
        tt_print_unavailable(out, TT_STYLE_TEXT);
    else
        tt_print_column(out, TT_STYLE_TEXT, record->schema->columns[column].counter->type, record,
                        (uint32_t)column, 0);
    tt_print_char(out, '\n');
}

static void print_time(struct tt_output *out, const char *key, int64_t nanoseconds)
{
    time_t seconds = nanoseconds == TELLTALE_UNAVAILABLE ? -1 : nanoseconds / NANOSECONDS;
    char text[32];
    tt_printf(out, "# %s: %lld\n# %s_asci: %s", key, (long long)seconds, key,
              seconds >= 0 && ctime_r(&seconds, text) ? text : "-1\n");
}

/* Converts as darshan-parser does, so that the run time is rounded the same way. */
static double in_seconds(int64_t nanoseconds)
{
    int64_t whole = nanoseconds / NANOSECONDS;
    return (double)whole + (double)(nanoseconds % NANOSECONDS) / NANOSECONDS;
}

void tt_dump_job(struct tt_output *out, const struct telltale_log_info *info,
                 const struct telltale_record *run)
{
    tt_dump_printf(out, "# %s log version: %s\n# compression method: ", info->format,
                   info->version);
    for (const char *letter = info->compression; letter && isalnum((uint8_t)*letter); letter++)
        tt_print_char(out, (char)toupper((uint8_t)*letter));
    tt_print_char(out, '\n');
    print_counter(out, "exe", run, telltale_schema_column(run->schema, "RUN_COMMAND"));
    print_counter(out, "uid", run, telltale_schema_column(run->schema, "RUN_UID"));
    print_counter(out, "jobid", run, telltale_schema_column(run->schema, "RUN_JOB_ID"));
    int64_t start = tt_run_integer(run, "RUN_START"), end = tt_run_integer(run, "RUN_END");
    print_time(out, "start_time", start);
    print_time(out, "end_time", end);
    const char *size = tt_run_integer(run, "RUN_RANKS") ? "RUN_RANKS" : "RUN_PROCESSES";
    print_counter(out, "nprocs", run, telltale_schema_column(run->schema, size));
    if (start >= 0 && end >= start && end != TELLTALE_UNAVAILABLE)
        tt_printf(out, "# run time: %.4f\n", in_seconds(end) - in_seconds(start));
    else
        tt_print(out, "# run time: -1\n");
    if (tt_run_end_is_open(run))
        tt_print(out, "# WARNING: the run's end is not known, so its run time is a lower bound\n");
}

static void print_run(struct tt_output *out, const struct telltale_record *run)
{
    tt_printf(out, "# ending: %s\n#\n", tt_ending_name(tt_run_integer(run, "RUN_ENDING")));
    for (int column = 0; column < (int)run->schema->column_count; column++)
        if (telltale_record_available(run, column))
            print_counter(out, run->schema->columns[column].name, run, column);
    tt_print(out, "#\n");
}

static long long count_of(const struct telltale_record *record, const char *counter)
{
    int64_t count = tt_run_integer(record, counter);
    return count == TELLTALE_UNAVAILABLE ? 0 : count;
}

static void print_processes(struct tt_output *out, const char *before, long long count)
{
    if (count)
        tt_printf(out, "%s %lld process%s", before, count, count == 1 ? "" : "es");
}

static void describe_module(struct tt_output *out, const struct telltale_record *module)
{
    const char *reason = tt_run_text(module, "MODULE_REASON");
    bool on = count_of(module, "MODULE_ON");
    tt_print(out, on ? ": on" : ": off");
    if (on)
        print_processes(out, ", but off in", count_of(module, "MODULE_OFF"));
    if (reason)
        tt_dump_printf(out, " (%s)", reason);
    print_processes(out, "; out of memory budget in", count_of(module, "MODULE_OVERFLOWED"));
    print_processes(out, "; INCOMPLETE in", count_of(module, "MODULE_INCOMPLETE"));
    if (tt_number(module, "MODULE_DROPPED_EVENTS") > 0) {
        tt_print(out, "; ");
        tt_print_whole(out, TT_STYLE_TEXT, tt_amount(module, "MODULE_DROPPED_EVENTS"));
        tt_print(out, " events dropped");
    }
}

static void describe_note(struct tt_output *out, const struct telltale_record *note)
{
    print_processes(out, "; from", count_of(note, "NOTE_PROCESSES"));
}

static void describe_host(struct tt_output *out, const struct telltale_record *host)
{
    print_processes(out, ":", host->processes);
}

static void describe_call(struct tt_output *out, const struct telltale_record *call)
{
    tt_print(out, ": ranks ");
    tt_print_text(out, TT_STYLE_TEXT, tt_run_text(call, "INSIDE_RANKS"));
}

static const struct list {
    const char *key, *table;
    enum telltale_record_kind kind;
    void (*describe)(struct tt_output *out, const struct telltale_record *record);
} lists[] = {
    {"module", "modules", TELLTALE_RECORD_PLAIN, describe_module},
    {"note", "notes", TELLTALE_RECORD_PLAIN, describe_note},
    {"host", "processes", TELLTALE_RECORD_BY_HOST, describe_host},
    {"inside", "inside", TELLTALE_RECORD_BY_NAME, describe_call},
    {0},
};

/* Adds the mount point to `seen`, a run of terminated texts. Returns whether it was new. */
static bool remember_mount(struct tt_output *seen, const char *mount)
{
    size_t size = strlen(mount) + 1;
    for (size_t at = 0; at < seen->size; at += strlen(seen->data + at) + 1)
        if (strcmp(seen->data + at, mount) == 0)
            return false;
    tt_print_bytes(seen, mount, size);
    return true;
}

/* The mounts that the run used, from the digest's totals for each. */
static void print_mounts(struct tt_output *out, struct telltale_log *log)
{
    struct tt_output seen = {0};
    const struct telltale_schema *table;
    for (size_t i = 0; (table = telltale_log_table(log, i)); i++) {
        int mount_column = tt_role_column(table, TELLTALE_ROLE_MOUNT);
        int type_column = tt_role_column(table, TELLTALE_ROLE_FILE_SYSTEM);
        const struct telltale_record *record;
        for (size_t j = 0; mount_column >= 0 && (record = telltale_log_digest(log, table, j));
             j++) {
            const char *mount = telltale_record_text(record, mount_column);
            const char *type = telltale_record_text(record, type_column);
            if (record->kind == TELLTALE_RECORD_BY_GROUP && mount && remember_mount(&seen, mount))
                tt_dump_printf(out, "# mount entry:\t%s\t%s\n", mount, type ? type : "UNKNOWN");
        }
    }
    tt_output_free(&seen);
}

void tt_dump_header(struct tt_dump *dump)
{
    struct telltale_log *log = dump->reading.log;
    tt_dump_job(dump->out, telltale_log_info(log), telltale_log_run(log));
    print_run(dump->out, telltale_log_run(log));
    for (const struct list *list = lists; list->key; list++) {
        struct tt_walk walk = tt_walk_run(log, list->table, list->kind);
        for (const struct telltale_record *record; (record = tt_next(&walk));) {
            tt_dump_printf(dump->out, "# %s: %s", list->key, record->name);
            list->describe(dump->out, record);
            tt_print_char(dump->out, '\n');
        }
    }
    /* Another format has no stored digest, and making one would read the whole log. */
    if (strcmp(telltale_log_info(log)->format, "telltale") == 0)
        print_mounts(dump->out, log);
}
