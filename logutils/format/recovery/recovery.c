#include "logutils/format/recovery/recovery.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "logutils/format/recovery/join.h"
#include "logutils/format/recovery/piece.h"
#include "logutils/format/recovery/spool_folder.h"
#include "logutils/format/run_tables.h"
#include "logutils/format/words.h"

/* In seconds. A file with no header may be in the making; one that yields no log must go some day,
 * since spool folders are in memory. */
enum { IN_THE_MAKING = 10, GIVEN_UP_AFTER = 7 * 24 * 3600 };

static void report_failure(const struct tt_recovery *recovery, int folder,
                           const struct tt_spool_file *file, const char *cause)
{
    bool old = tt_spool_has_failed_for(folder, file->name, GIVEN_UP_AFTER);
    bool gone = old && unlinkat(folder, file->name, 0) == 0;
    tt_report(recovery, (struct tt_outcome){gone ? TT_DISCARDED : TT_FAILED, file->name, cause,
                                            file->sound && file->header.rank == 0});
}

/* Returns whether the file is in the piece. */
static bool pack(const struct tt_recovery *recovery, int folder, const struct tt_spool_file *file,
                 struct tt_buffer *piece)
{
    struct tt_buffer image = {0};
    struct tt_processes trial = {0};
    struct telltale_error error;
    bool read = tt_spool_read(folder, file->name, &image, &error);
    /* Another recovery may have been quicker. */
    bool missing = !read && error.problem == TELLTALE_UNREADABLE && errno == ENOENT;
    bool sound = read && tt_processes_add(&trial, image.data, image.size, false, &error);
    if (sound)
        tt_piece_add(piece, image.data, image.size, false);
    else if (!missing && (file->sound || time(NULL) - file->changed > IN_THE_MAKING))
        report_failure(recovery, folder, file, error.message);
    tt_processes_free(&trial);
    tt_buffer_free(&image);
    return sound;
}

/* A process is logged in one piece, with the programs that it was before an exec. */
static void keep_with_live_processes(struct tt_spool_file *files, size_t count)
{
    for (size_t last = 0; last < count; last++)
        for (size_t i = 0; files[last].live && i < last; i++)
            files[i].live |= files[i].header.pid == files[last].header.pid &&
                             files[i].header.process_start == files[last].header.process_start;
}

static void recover_files(const struct tt_recovery *recovery, int folder,
                          struct tt_spool_file *files, size_t count)
{
    struct tt_buffer piece = {0};
    struct tt_spool_file *packed = files;
    keep_with_live_processes(files, count);
    for (struct tt_spool_file *file = files; file < files + count; file++)
        if (!file->live && pack(recovery, folder, file, &piece))
            *packed++ = *file;
    struct telltale_error error;
    bool safe = packed == files || tt_join(recovery, &piece, &error);
    for (const struct tt_spool_file *file = files; file < packed; file++) {
        if (safe)
            unlinkat(folder, file->name, 0);
        else
            report_failure(recovery, folder, file, error.message);
    }
    tt_buffer_free(&piece);
}

static bool matches(const char *wanted, const struct telltale_record *run, const char *counter)
{
    return !wanted || (tt_run_text(run, counter) && strcmp(tt_run_text(run, counter), wanted) == 0);
}

static bool is_chosen(const struct tt_recovery *recovery, int folder,
                      const struct tt_spool_file *files, size_t count)
{
    if (recovery->spared_launch && strcmp(recovery->spared_launch, files->header.launch) == 0)
        return false;
    if (!recovery->token && !recovery->job)
        return true;
    struct tt_set *records = NULL;
    for (size_t i = 0; i < count && !records; i++)
        records = tt_spool_read_records(folder, files[i].name, NULL);
    const struct telltale_record *run = tt_run_record(records);
    bool chosen =
        matches(recovery->token, run, "RUN_TOKEN") && matches(recovery->job, run, "RUN_JOB_ID");
    tt_set_destroy(records);
    return chosen;
}

static bool must_wait(const struct tt_recovery *recovery, const struct tt_spool_file *files,
                      size_t count)
{
    if (files->header.flags & TT_SPOOL_SERIAL && recovery->command.ending)
        return false;
    for (size_t i = 0; i < count; i++)
        if (files[i].live)
            return true;
    return false;
}

/* Ranks take a moment to die after their launcher has. */
static void recover_when_dead(const struct tt_recovery *recovery, int folder, const char *launch)
{
    struct tt_spool_list list = {0};
    bool live = true;
    for (double waited = 0; live && tt_keep_waiting(recovery, &waited);) {
        free(list.files);
        live = tt_spool_list(&list, folder, launch, NULL) && list.count &&
               must_wait(recovery, list.files, list.count);
    }
    if (live)
        tt_report(recovery, (struct tt_outcome){.kind = TT_LIVE, .subject = launch});
    else
        recover_files(recovery, folder, list.files, list.count);
    free(list.files);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void tt_recover_folder(const struct tt_recovery *recovery, int folder)
{
    struct tt_spool_list list;
    struct telltale_error error;
    double start = seconds_now();
    if (!tt_spool_list(&list, folder, recovery->launch, &error))
        tt_report(recovery, (struct tt_outcome){TT_FAILED, ".", error.message, false});
    for (size_t first = 0, count; first < list.count; first += count) {
        struct tt_spool_file *files = list.files + first;
        count = tt_spool_launch_size(&list, first);
        if (recovery->time_limit > 0 && seconds_now() - start > recovery->time_limit)
            break;
        if (!is_chosen(recovery, folder, files, count))
            continue;
        if (!must_wait(recovery, files, count))
            recover_files(recovery, folder, files, count);
        else if (files->sound && (recovery->token || recovery->job))
            recover_when_dead(recovery, folder, files->header.launch);
        else
            tt_report(recovery,
                      (struct tt_outcome){.kind = TT_LIVE, .subject = files->header.launch});
    }
    free(list.files);
}

bool tt_recover_image(const struct tt_recovery *recovery, const void *image, size_t size)
{
    struct tt_buffer piece = {0};
    struct telltale_error error;
    tt_piece_add(&piece, image, size, true);
    bool safe = tt_join(recovery, &piece, &error);
    if (!safe)
        tt_report(recovery,
                  (struct tt_outcome){TT_FAILED, NULL, error.message,
                                      ((const struct tt_spool_header *)image)->rank == 0});
    tt_buffer_free(&piece);
    return safe;
}

void tt_recover_pieces(const struct tt_recovery *recovery, const char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct tt_buffer piece = {0};
        if (tt_has_suffix(entry->d_name, TT_PIECE_SUFFIX) &&
            tt_piece_read(dirfd(entries), entry->d_name, &piece) && tt_join(recovery, &piece, NULL))
            unlinkat(dirfd(entries), entry->d_name, 0);
        tt_buffer_free(&piece);
    }
    if (entries)
        closedir(entries);
}
