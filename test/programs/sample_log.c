/* Writes a log of three ranks whose every value is stated here.
 *
 *   sample_log PATH [incomplete | FILES]     FILES: that many more files on each of 512 ranks */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/format/log_writer.h"
#include "runtime/common/format/run_tables.h"
#include "runtime/common/merge/digest.h"

#define SECOND 1000000000LL
#define START (1700000000 * SECOND)

/* clang-format off */
#define FILE_COUNTERS(X) \
    X(read, INTEGER, "DISK_BYTES_READ", BYTES, SUM, "Read.") \
    X(written, INTEGER, "DISK_BYTES_WRITTEN", BYTES, SUM, "Written.") \
    X(last_read, INTEGER, "DISK_MAX_BYTE_READ", BYTES, MAX, "Last byte read.") \
    X(last_written, INTEGER, "DISK_MAX_BYTE_WRITTEN", BYTES, MAX, "Last byte written.") \
    X(read_time, DURATION, "DISK_F_READ_TIME", SECONDS, SUM, "Reading.") \
    X(write_time, DURATION, "DISK_F_WRITE_TIME", SECONDS, SUM, "Writing.") \
    X(meta_time, DURATION, "DISK_F_META_TIME", SECONDS, SUM, "The rest.") \
    X(slowest, DURATION, "DISK_F_SLOWEST_RANK_TIME", SECONDS, MAX, "All three.", .from = "DISK_F_READ_TIME DISK_F_WRITE_TIME DISK_F_META_TIME") \
    X(mount, TEXT, "DISK_MOUNT", NONE, FIRST, "Mount.", .role = TELLTALE_ROLE_MOUNT) \
    X(type, TEXT, "DISK_TYPE", NONE, FIRST, "Type.", .role = TELLTALE_ROLE_FILE_SYSTEM)

#define KIND_COUNTERS(X) \
    X(count, INTEGER, "KIND_COUNT", COUNT, SUM, "An integer.") \
    X(real, REAL, "KIND_REAL", JOULES, SUM, "A real.") \
    X(time, DURATION, "KIND_TIME", SECONDS, SUM, "A duration.", .estimated_if = "KIND_SAMPLED") \
    X(sampled, INTEGER, "KIND_SAMPLED", COUNT, SUM, "Whether that is an estimate.") \
    X(when, TIMESTAMP, "KIND_WHEN", SECONDS, MAX, "A timestamp.") \
    X(text, TEXT, "KIND_TEXT", NONE, FIRST, "A text.") \
    X(id, ID, "KIND_ID", NONE, FIRST, "An id.") \
    X(bins[2], INTEGER, "KIND_*", COUNT, SUM, "An array.", .labels = "LOW HIGH")
/* clang-format on */

static const struct telltale_counter file_counters[] = {FILE_COUNTERS(TELLTALE_ROW)};
static const struct telltale_counter kind_counters[] = {KIND_COUNTERS(TELLTALE_ROW)};
static const struct telltale_table file_table = {
    "files", "Files.", TELLTALE_COUNTERS(file_counters), .flags = TELLTALE_SHARED};
static const struct telltale_table kind_table = {"kinds", "Types.",
                                                 TELLTALE_COUNTERS(kind_counters)};

static struct tt_set *set;

static struct tt_table *table_of(const char *module, const struct telltale_table *table)
{
    return tt_set_table(set, tt_schema_create(module, 1, table, NULL));
}

static struct telltale_record *add(struct tt_table *table, int rank, const char *name)
{
    struct telltale_record *record = tt_table_add(table, name);
    record->rank = rank;
    record->host = rank < 2 ? "alpha" : "beta";
    return record;
}

static void add_run(bool incomplete)
{
    struct telltale_record *run = add(table_of("RUN", &tt_run_table), 0, "run");
    tt_run_set_text(set, run, "RUN_COMMAND", "./app 'two\nlines'");
    tt_run_set_text(set, run, "RUN_JOB_ID", "77.server");
    tt_run_set_integer(run, "RUN_UID", 1234);
    tt_run_set_integer(run, "RUN_START", START);
    tt_run_set_integer(run, "RUN_END", START + 25 * SECOND / 2);
    tt_run_set_integer(run, "RUN_RANKS", 3);
    tt_run_set_integer(run, "RUN_ENDING", TT_ENDING_KILLED);

    for (int rank = 0; rank < 3; rank++)
        tt_run_set_integer(add(table_of("RUN", &tt_process_table), rank, "app"), "PROCESS_PID",
                           100 + rank);
    struct telltale_record *module = add(table_of("RUN", &tt_module_table), 0, "MY-DISK");
    tt_run_set_integer(module, "MODULE_ON", 3);
    tt_run_set_integer(module, "MODULE_OVERFLOWED", 1);
    tt_run_set_integer(module, "MODULE_INCOMPLETE", incomplete);
    module = add(table_of("RUN", &tt_module_table), 0, "HW");
    tt_run_set_integer(module, "MODULE_OFF", 3);
    tt_run_set_text(set, module, "MODULE_REASON", "no counters");
    tt_run_set_integer(add(table_of("RUN", &tt_note_table), 0, "HW: a remark"), "NOTE_PROCESSES",
                       2);
    add(table_of("RUN", &tt_inside_table), 1, "MPI_Recv");
}

/* Each direction takes a second for 100 bytes, and every record half a second for the rest. */
static struct telltale_record *add_file(struct tt_table *table, int rank, const char *name,
                                        int64_t read, int64_t written)
{
    struct telltale_record *record = add(table, rank, name);
    int64_t numbers[] = {read,
                         written,
                         read ? read - 1 : 0,
                         written ? written - 1 : 0,
                         read * SECOND / 100,
                         written * SECOND / 100,
                         SECOND / 2};
    memcpy(record->values, numbers, sizeof numbers);
    tt_run_set_text(set, record, "DISK_MOUNT", "/scratch");
    tt_run_set_text(set, record, "DISK_TYPE", "lustre");
    return record;
}

static void add_files(int more)
{
    struct tt_table *table = table_of("MY-DISK", &file_table);
    for (int rank = 0; rank < 3; rank++)
        add_file(table, rank, "/scratch/all", 100, 100 * rank);
    add_file(table, 0, "/scratch/two", 0, 50);
    add_file(table, 1, "/scratch/two", 0, 70);
    add_file(table, 1, "/scratch/input", 400, 0);
    add_file(table, 2, "/scratch/idle", 0, 0);
    add_file(table, 2, "<other>", 5, 6)->kind = TELLTALE_RECORD_OVERFLOW;
    for (int i = 0; i < 512 * more; i++) {
        char name[64];
        snprintf(name, sizeof name, "/scratch/more/%d", i);
        add_file(table, i / more, name, i, 2);
    }
}

static void add_kinds(void)
{
    struct tt_table *table = table_of("KINDS", &kind_table);
    add(table, 0, "zero");
    union telltale_value *values = add(table, 0, "unavailable")->values;
    for (int column = 0; column < 5; column++)
        values[column].integer = TELLTALE_UNAVAILABLE;
    union telltale_value full[] = {{INT64_MIN + 1},
                                   {.real = 0.1234567},
                                   {3 * SECOND + 7},
                                   {1},
                                   {START + SECOND / 4},
                                   {.text = "=1+1"},
                                   {.id = UINT64_MAX},
                                   {9},
                                   {10}};
    memcpy(add(table, 1, "full")->values, full, sizeof full);
    add(table, 2, "tab\t line\n slash\\ quote\" comma, escape\033 \xc3\xa9 bad\xff");
}

int main(int argc, char **argv)
{
    const char *variant = argc > 2 ? argv[2] : "";
    set = tt_set_create();
    add_run(strcmp(variant, "incomplete") == 0);
    add_files(atoi(variant));
    add_kinds();
    struct tt_set *digest = tt_digest_create(set, 3);
    int fd = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return !(digest && tt_write_log(fd, digest, set, TT_CODEC_ZLIB, NULL));
}
