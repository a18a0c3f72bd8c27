/* The figures of `parse --file` and `--perf`. */
#include "logutils/commands/parse/file_figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/util/message.h"
#include "runtime/common/base/index.h"

const char *const tt_file_class_names[] = {"total",  "read_only", "write_only", "read_write",
                                           "unique", "shared",    "overflow"};
const char *const tt_file_figure_names[] = {"files", "bytes", "max_offset"};
const struct tt_perf_row tt_perf_rows[] = {
    {"total_bytes", TELLTALE_INTEGER, "", ""},
    {"slowest_rank_io_time", TELLTALE_REAL, "unique files: ", ""},
    {"slowest_rank_meta_only_time", TELLTALE_REAL, "unique files: ", ""},
    {"slowest_rank_rw_only_time", TELLTALE_REAL, "unique files: ", ""},
    {"slowest_rank", TELLTALE_INTEGER, "unique files: ", ""},
    {"time_by_slowest", TELLTALE_REAL, "shared files: ", ""},
    {"agg_time_by_slowest", TELLTALE_REAL, "", " # seconds"},
    {"agg_perf_by_slowest", TELLTALE_REAL, "", " # MiB/s"},
};

/* The counters that go in, each after the module's own prefix. */
enum input {
    READ,
    WRITTEN,
    READ_TIME,
    WRITE_TIME,
    META_TIME,
    SLOWEST_TIME,
    LAST_READ,
    LAST_WRITTEN,
    INPUTS
};
enum { REQUIRED_INPUTS = LAST_READ };
static const char *const input_names[INPUTS] = {
    "_BYTES_READ",  "_BYTES_WRITTEN",       "_F_READ_TIME",   "_F_WRITE_TIME",
    "_F_META_TIME", "_F_SLOWEST_RANK_TIME", "_MAX_BYTE_READ", "_MAX_BYTE_WRITTEN"};

/* A file, or a rank. */
struct entry {
    struct entry *next;
    uint64_t key;
    union {
        struct {
            tt_int128 read, written;
            int64_t offset, records;
            bool merged;
        };
        struct {
            double meta_time, read_write_time;
        };
    };
};

struct entries {
    struct entry *first;
    struct tt_index index;
};

struct tt_file_tally {
    int columns[INPUTS];
    bool by_file;
    struct entries files, ranks;
    struct entry overflow;
    tt_int128 bytes;
    double shared_time;
};

static bool find_columns(const struct telltale_schema *table, int columns[INPUTS])
{
    for (uint32_t column = 0; column < table->column_count; column++) {
        const char *name = table->columns[column].name;
        const char *suffix = strstr(name, input_names[READ]);
        if (!suffix)
            continue;
        bool complete = true;
        for (int input = 0; input < INPUTS; input++) {
            char wanted[256];
            snprintf(wanted, sizeof wanted, "%.*s%s", (int)(suffix - name), name,
                     input_names[input]);
            columns[input] = telltale_schema_column(table, wanted);
            complete &= columns[input] >= 0 || input >= REQUIRED_INPUTS;
        }
        if (complete)
            return true;
    }
    return false;
}

struct tt_file_tally *tt_tally_create(const struct telltale_schema *table, bool by_file)
{
    struct tt_file_tally tally = {.by_file = by_file};
    if (!find_columns(table, tally.columns))
        return NULL;
    return memcpy(tt_check_alloc(malloc(sizeof tally)), &tally, sizeof tally);
}

static void free_entries(struct entries *entries)
{
    for (struct entry *entry; (entry = entries->first); free(entry))
        entries->first = entry->next;
    tt_index_free(&entries->index);
}

void tt_tally_destroy(struct tt_file_tally *tally)
{
    free_entries(&tally->files);
    free_entries(&tally->ranks);
    free(tally);
}

static bool has_key(const void *entry, const void *key)
{
    return ((const struct entry *)entry)->key == *(const uint64_t *)key;
}

static struct entry *find_or_add(struct entries *entries, uint64_t key)
{
    uint64_t hash = key * 0x9e3779b97f4a7c15U;
    struct entry *entry = tt_index_find(&entries->index, hash, has_key, &key);
    if (entry)
        return entry;
    entry = tt_check_alloc(malloc(sizeof *entry));
    *entry = (struct entry){.next = entries->first, .key = key};
    entries->first = tt_check_alloc(tt_index_add(&entries->index, hash, entry) ? entry : NULL);
    return entry;
}

/* TT_UNKNOWN is the largest value, so it propagates. */
static tt_int128 greater(tt_int128 first, tt_int128 second)
{
    return first > second ? first : second;
}

static void add_time(struct tt_file_tally *tally, const struct telltale_record *record)
{
    const int *columns = tally->columns;
    if (record->rank < 0) {
        tally->shared_time += telltale_record_number(record, columns[SLOWEST_TIME]);
        return;
    }
    struct entry *rank = find_or_add(&tally->ranks, (uint64_t)record->rank);
    rank->meta_time += telltale_record_number(record, columns[META_TIME]);
    rank->read_write_time += telltale_record_number(record, columns[READ_TIME]) +
                             telltale_record_number(record, columns[WRITE_TIME]);
}

static bool stands_for_failed_calls(const struct telltale_record *record)
{
    return strcmp(record->name, TELLTALE_LABEL_FAILED) == 0 ||
           strncmp(record->name, TELLTALE_LABEL_FAILED_ON, strlen(TELLTALE_LABEL_FAILED_ON)) == 0;
}

void tt_tally_add(struct tt_file_tally *tally, const struct telltale_record *record)
{
    tt_int128 read = tt_record_whole(record, tally->columns[READ]);
    tt_int128 written = tt_record_whole(record, tally->columns[WRITTEN]);
    tally->bytes = tt_sum(tally->bytes, tt_sum(read, written));
    add_time(tally, record);
    if (!tally->by_file || stands_for_failed_calls(record))
        return;

    struct entry *file = record->kind == TELLTALE_RECORD_OVERFLOW
                             ? &tally->overflow
                             : find_or_add(&tally->files, telltale_record_id(record));
    file->read = tt_sum(file->read, read);
    file->written = tt_sum(file->written, written);
    for (int input = LAST_READ; input <= LAST_WRITTEN; input++)
        file->offset =
            (int64_t)greater(file->offset, telltale_record_integer(record, tally->columns[input]));
    file->records++;
    file->merged |= record->rank < 0;
}

static void count_file(tt_int128 *class, const struct entry *file, tt_int128 count)
{
    class[TT_FILE_COUNT] = tt_sum(class[TT_FILE_COUNT], count);
    class[TT_FILE_BYTES] = tt_sum(class[TT_FILE_BYTES], tt_sum(file->read, file->written));
    class[TT_FILE_OFFSET] = greater(class[TT_FILE_OFFSET], tt_widen(file->offset));
}

static void classify_files(const struct tt_file_tally *tally, struct tt_figures *figures)
{
    tt_int128 partly_shared[TT_FILE_FIGURES] = {0};
    tt_int128(*classes)[TT_FILE_FIGURES] = figures->files;
    for (const struct entry *file = tally->files.first; file; file = file->next) {
        count_file(classes[TT_FILES_TOTAL], file, 1);
        if (file->read > 0 && file->written > 0)
            count_file(classes[TT_FILES_READ_WRITE], file, 1);
        else if (file->read > 0 || file->written > 0)
            count_file(classes[file->read > 0 ? TT_FILES_READ_ONLY : TT_FILES_WRITE_ONLY], file, 1);
        if (file->merged)
            count_file(classes[TT_FILES_SHARED], file, 1);
        else
            count_file(file->records > 1 ? partly_shared : classes[TT_FILES_UNIQUE], file, 1);
    }
    figures->both_kinds_shared =
        classes[TT_FILES_SHARED][TT_FILE_COUNT] && partly_shared[TT_FILE_COUNT];
    /* darshan-parser adds up even the offsets of the two kinds of shared file. */
    for (int figure = 0; figure < TT_FILE_FIGURES; figure++) {
        tt_int128 *shared = &classes[TT_FILES_SHARED][figure];
        *shared = tt_sum(*shared, partly_shared[figure]);
    }

    figures->class_count = TT_FILES_OVERFLOW;
    if (tally->overflow.records) {
        count_file(classes[TT_FILES_TOTAL], &tally->overflow, 0);
        count_file(classes[TT_FILES_OVERFLOW], &tally->overflow, TT_UNKNOWN);
        figures->class_count++;
    }
}

static double io_time(const struct entry *rank)
{
    return rank->meta_time + rank->read_write_time;
}

static void estimate_rate(const struct tt_file_tally *tally, union tt_perf_value *perf)
{
    const struct entry *slowest = &(const struct entry){.meta_time = 0};
    for (const struct entry *rank = tally->ranks.first; rank; rank = rank->next)
        if (io_time(rank) > io_time(slowest) ||
            (io_time(rank) == io_time(slowest) && rank->key < slowest->key))
            slowest = rank;

    double time = io_time(slowest) + tally->shared_time;
    perf[TT_PERF_BYTES].whole = tally->bytes;
    perf[TT_PERF_IO_TIME].real = io_time(slowest);
    perf[TT_PERF_META_TIME].real = slowest->meta_time;
    perf[TT_PERF_READ_WRITE_TIME].real = slowest->read_write_time;
    perf[TT_PERF_SLOWEST_RANK].whole = slowest->key;
    perf[TT_PERF_SHARED_TIME].real = tally->shared_time;
    perf[TT_PERF_TIME].real = time;
    if (time != 0 || tally->bytes == TT_UNKNOWN)
        perf[TT_PERF_RATE].real = tt_to_double(tally->bytes) / (1 << 20) / time;
}

struct tt_figures tt_tally_figures(const struct tt_file_tally *tally, double run_time)
{
    struct tt_figures figures = {0};
    classify_files(tally, &figures);
    estimate_rate(tally, figures.perf);
    figures.exceeds_run_time = figures.perf[TT_PERF_TIME].real > run_time;
    return figures;
}
