#include "logutils/format/recovery/partial_log.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "logutils/format/digest.h"
#include "logutils/format/error.h"
#include "logutils/format/file_io.h"
#include "logutils/format/log_reader.h"
#include "logutils/format/log_writer.h"
#include "logutils/format/recovery/spool_folder.h"
#include "logutils/format/run_tables.h"
#include "logutils/format/words.h"

#define SECOND INT64_C(1000000000)

struct partial_log {
    struct tt_set *records;    /* with those of the whole run, merged */
    struct tt_index processes; /* their records, by pid if `serial` and else by rank */
    bool serial, exists;
    int64_t start, end;
};

static void clear(struct partial_log *log)
{
    tt_set_destroy(log->records);
    tt_index_free(&log->processes);
    *log = (struct partial_log){.serial = log->serial};
}

/* ---- Who is in it ---- */

static bool has_rank_of(const void *known, const void *process)
{
    return ((const struct telltale_record *)known)->rank ==
           ((const struct telltale_record *)process)->rank;
}

static bool is_same_process(const void *known, const void *process)
{
    const char *host = ((const struct telltale_record *)known)->host;
    uint64_t since = (uint64_t)tt_run_integer(process, "PROCESS_START") -
                     (uint64_t)tt_run_integer(known, "PROCESS_START");
    return host && strcmp(host, ((const struct telltale_record *)process)->host) == 0 &&
           tt_run_integer(known, "PROCESS_PID") == tt_run_integer(process, "PROCESS_PID") &&
           since + SECOND / 1000 <=
               (uint64_t)tt_run_integer(known, "PROCESS_F_TIME") + SECOND / 500;
}

static uint64_t hash_process(const struct partial_log *log, const struct telltale_record *process)
{
    return (uint64_t)(log->serial ? tt_run_integer(process, "PROCESS_PID") : process->rank);
}

static void add_records(struct partial_log *log, const struct tt_table *table)
{
    struct tt_table *into = tt_set_table(log->records, table->schema);
    bool processes =
        table == tt_set_find_named(table->set, TT_RUN_MODULE, tt_process_table.name, false);
    for (size_t i = 0; i < table->count; i++) {
        struct telltale_record *copy = tt_table_copy(into, table->records[i]);
        if (copy && processes && !tt_index_add(&log->processes, hash_process(log, copy), copy))
            log->records->failed = true;
    }
}

static bool holds(const struct partial_log *log, const struct tt_process *process)
{
    return tt_index_find(&log->processes, hash_process(log, process->process), is_same_process,
                         process->process);
}

/* Some launchers give a later launch the key of an earlier one. Ranks of one launch overlap in
 * time, up to the nodes' clocks, and no two have one number. */
static bool takes(const struct partial_log *log, const struct tt_process *process)
{
    if (log->serial || !log->processes.count || holds(log, process))
        return true;
    const char *id = tt_run_text(process->run, "RUN_ID");
    bool unique = id && strcmp(id, process->header.launch) == 0;
    bool overlaps = tt_run_integer(process->run, "RUN_START") / SECOND <= log->end / SECOND + 60 &&
                    tt_run_integer(process->run, "RUN_END") / SECOND >= log->start / SECOND - 60;
    return (unique || overlaps) &&
           !tt_index_find(&log->processes, hash_process(log, process->process), has_rank_of,
                          process->process);
}

static void extend(struct partial_log *log, const struct telltale_record *run)
{
    int64_t start = tt_run_integer(run, "RUN_START"), end = tt_run_integer(run, "RUN_END");
    log->start = log->start && log->start < start ? log->start : start;
    log->end = log->end > end ? log->end : end;
}

static void add_process(struct partial_log *log, const struct tt_process *process)
{
    /* Without MPI, processes are numbered as they come. */
    int32_t rank = log->serial ? (int32_t)log->processes.count : process->header.rank;
    extend(log, process->run);
    for (const struct tt_table *table = process->records->tables; table; table = table->next) {
        for (size_t i = 0; i < table->count; i++)
            table->records[i]->rank = rank;
        if (table->count)
            add_records(log, table);
    }
}

/* ---- The earlier log ---- */

static bool read_body(struct partial_log *log, const struct tt_log_file *file,
                      const struct tt_set *digest)
{
    for (const struct tt_table *table = digest->tables; table; table = table->next)
        if (!table->schema->base)
            add_records(log, table);
    struct tt_body_scan scan = tt_scan_body(file, digest, NULL);
    enum telltale_step step;
    for (struct tt_set *block;
         (step = tt_next_block(&scan, &block, NULL)) == TELLTALE_STEP_RECORD;) {
        if (block->tables)
            add_records(log, block->tables);
        tt_set_destroy(block);
    }
    return step == TELLTALE_STEP_END && !log->records->failed;
}

static bool try_earlier(struct partial_log *log, const char *path, const struct tt_process *process)
{
    uint64_t size;
    int fd = tt_open_owned(AT_FDCWD, path, geteuid(), &size);
    if (fd < 0)
        return false;
    struct tt_log_file file;
    struct tt_set *digest = tt_read_digest(&file, fd, size, NULL, NULL);
    const char *launch = tt_run_text(tt_run_record(digest), "RUN_LAUNCH");
    if (launch && strcmp(launch, process->header.launch) == 0 && (log->records = tt_set_create())) {
        extend(log, tt_run_record(digest));
        log->exists = read_body(log, &file, digest) && takes(log, process);
    }
    if (!log->exists)
        clear(log);
    tt_set_destroy(digest);
    close(fd);
    return log->exists;
}

static void search_folder(struct partial_log *log, const char *folder,
                          const struct tt_process *process, char found[PATH_MAX])
{
    char ending[TT_LOG_ENDING_SIZE], path[PATH_MAX];
    tt_log_name_ending(ending, process->run);
    DIR *entries = log->exists ? NULL : opendir(folder);
    for (const struct dirent *entry; entries && !log->exists && (entry = readdir(entries));)
        if (tt_has_suffix(entry->d_name, ending) &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_MAX &&
            try_earlier(log, path, process))
            memcpy(found, path, sizeof path);
    if (entries)
        closedir(entries);
}

static void find_earlier(struct partial_log *log, const struct tt_destination *destination,
                         const struct tt_process *process, struct tt_place *place)
{
    char here[PATH_MAX], other[PATH_MAX];
    tt_place_folder(here, place);
    if (*destination->file && try_earlier(log, place->path, process))
        return;
    search_folder(log, here, process, place->path);
    /* The run's nodes may have started on either side of midnight. */
    int64_t start = tt_run_integer(process->run, "RUN_START") / SECOND;
    for (int64_t hour = -3600; hour <= 3600 && !*destination->file && start < INT32_MAX * 2LL;
         hour += 7200)
        if (tt_log_folder(other, destination->directory, (start + hour) * SECOND) &&
            strcmp(other, here) != 0)
            search_folder(log, other, process, place->path);
}

/* ---- Writing ---- */

static bool write_file(const struct partial_log *log, const struct tt_set *digest,
                       enum tt_codec codec, struct tt_place *place, struct telltale_error *error)
{
    int fd = tt_place_create(place, error);
    if (fd < 0)
        return false;
    bool written = tt_write_log(fd, digest, log->records, tt_codec_or_next_best(codec), error) &&
                   (tt_sync(fd) || tt_fail_system(error, "cannot write the log"));
    close(fd);
    if (written && log->exists)
        written = rename(place->temporary, place->path) == 0 ||
                  tt_fail_system(error, "cannot replace %s", place->path);
    else if (written)
        written = tt_place_publish(place, error);
    if (!written)
        unlink(place->temporary);
    return written;
}

static bool finish(struct partial_log *log, int64_t ranks, enum tt_codec codec, const char *writer,
                   struct tt_place *place, struct telltale_error *error)
{
    /* Shared records cannot be taken apart again, so they wait until every rank is there. */
    bool complete = !log->serial && ranks == (int64_t)log->processes.count;
    struct tt_set *digest = tt_digest_create(log->records, complete ? (uint32_t)ranks : 0);
    tt_run_set_text(digest, tt_run_record(digest), "RUN_WRITER", writer);
    if (!tt_codec_available(codec))
        tt_run_note_missing_codec(digest, codec);
    bool written = digest ? write_file(log, digest, codec, place, error) : tt_fail_memory(error);
    tt_set_destroy(digest);
    return written;
}

bool tt_add_to_log(struct tt_processes *list, const struct tt_destination *destination,
                   const char *writer, struct tt_place *place, struct telltale_error *error)
{
    struct tt_process *first = list->all;
    while (!first->records)
        first++;
    if (!tt_place_choose(place, destination, first->run, error))
        return false;
    struct partial_log log = {.serial = first->header.flags & TT_SPOOL_SERIAL};
    find_earlier(&log, destination, first, place);
    if (!log.exists && !(log.records = tt_set_create()))
        return tt_fail_memory(error);

    int64_t ranks = tt_run_integer(first->run, "RUN_RANKS");
    bool grown = false;
    for (struct tt_process *process = first; process < list->all + list->count; process++) {
        if (!process->records || !takes(&log, process))
            continue;
        if (!holds(&log, process)) {
            add_process(&log, process);
            grown = true;
        }
        tt_process_drop(process);
    }
    bool safe =
        !grown || finish(&log, ranks, (enum tt_codec)first->header.codec, writer, place, error);
    clear(&log);
    return safe;
}
