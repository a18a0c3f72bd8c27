#include "logutils/catalog/seen_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "logutils/util/message.h"

uint64_t tt_stamp_of(const char *path, const struct stat *status)
{
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return tt_hash(tt_hash(TT_HASH_START, facts, sizeof facts), path, strlen(path));
}

/* The stamp's slot, or the empty one where it belongs. */
static uint64_t *slot_of(const struct tt_seen_files *seen, uint64_t stamp)
{
    size_t at = stamp % seen->capacity;
    while (seen->stamps[at] && seen->stamps[at] != stamp)
        at = at + 1 < seen->capacity ? at + 1 : 0;
    return &seen->stamps[at];
}

/* If the stamps do not fit in memory, every log is read again. */
static void load_stamps(struct tt_seen_files *seen)
{
    struct tt_catalog *catalog = seen->catalog;
    seen->capacity = 2 * (size_t)tt_select_integer(catalog, "SELECT count(*) FROM seen_files") + 1;
    seen->stamps = calloc(seen->capacity, sizeof *seen->stamps);
    sqlite3_stmt *all = tt_prepare(catalog, "SELECT stamp FROM seen_files");
    while (seen->stamps && tt_next_row(catalog, all)) {
        uint64_t stamp = (uint64_t)sqlite3_column_int64(all, 0);
        *slot_of(seen, stamp) = stamp;
    }
    sqlite3_finalize(all);
}

void tt_seen_open(struct tt_seen_files *seen, struct tt_catalog *catalog)
{
    *seen = (struct tt_seen_files){
        .catalog = catalog,
        .any_spare = tt_select_integer(catalog, "SELECT 1 FROM spare_files"),
        .any_bad = tt_select_integer(catalog, "SELECT 1 FROM bad_logs"),
        .add = tt_prepare(catalog, "REPLACE INTO seen_files (stamp, run) VALUES (?, ?)"),
        .add_spare = tt_prepare(catalog, "REPLACE INTO spare_files VALUES (?, nullif(?, 0))"),
        .find_spare = tt_prepare(
            catalog, "SELECT log FROM spare_files LEFT JOIN runs ON id = run WHERE stamp = ?"),
        .drop_spare = tt_prepare(catalog, "DELETE FROM spare_files WHERE stamp = ?"),
        .add_bad = tt_prepare(catalog, "INSERT INTO bad_logs VALUES (?1, ?2, ?3) ON CONFLICT (path)"
                                       " DO UPDATE SET user = ?2, reason = ?3"
                                       " WHERE user IS NOT ?2 OR reason <> ?3"),
        .drop_bad = tt_prepare(catalog, "DELETE FROM bad_logs WHERE path = ?"),
    };
    load_stamps(seen);
}

bool tt_seen_before(const struct tt_seen_files *seen, uint64_t stamp)
{
    if (seen->stamps && *slot_of(seen, stamp))
        return true;
    sqlite3_bind_int64(seen->find_spare, 1, (int64_t)stamp);
    if (!seen->any_spare || !tt_next_row(seen->catalog, seen->find_spare))
        return false;
    const char *log = tt_column_text(seen->find_spare, 0);
    bool needed = log && tt_is_gone(log);
    sqlite3_reset(seen->find_spare);
    return !needed;
}

static void add(struct tt_seen_files *seen, sqlite3_stmt *statement, const char *path,
                uint64_t stamp, int64_t run)
{
    sqlite3_bind_int64(statement, 1, (int64_t)stamp);
    sqlite3_bind_int64(statement, 2, run);
    tt_run_statement(seen->catalog, statement);
    if (seen->any_bad) {
        tt_bind_text(seen->drop_bad, 1, path);
        tt_run_statement(seen->catalog, seen->drop_bad);
    }
}

void tt_seen_add(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run)
{
    add(seen, seen->add, path, stamp, run);
    if (seen->any_spare) {
        sqlite3_bind_int64(seen->drop_spare, 1, (int64_t)stamp);
        tt_run_statement(seen->catalog, seen->drop_spare);
    }
}

void tt_seen_add_spare(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run)
{
    add(seen, seen->add_spare, path, stamp, run);
}

void tt_seen_add_bad(struct tt_seen_files *seen, struct tt_users *users, const char *path,
                     const char *reason)
{
    struct stat status;
    bool there = stat(path, &status) == 0 || lstat(path, &status) == 0;
    tt_bind_text(seen->add_bad, 1, path);
    tt_bind_text(seen->add_bad, 2, there ? tt_users_name(users, status.st_uid) : NULL);
    tt_bind_text(seen->add_bad, 3, reason);
    tt_run_statement(seen->catalog, seen->add_bad);
    if (sqlite3_changes(seen->catalog->db))
        tt_say("%s: %s", path, reason);
}

bool tt_is_gone(const char *path)
{
    struct stat status;
    return !path || (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR));
}

/* The SQL function that clears entries of bad_logs. A folder stays listed while it is unreadable. A
 * known log that was unreachable for a time is not read again, so only this clears it. */
static void is_no_longer_bad(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct stat status;
    const char *path = (const char *)sqlite3_value_text(arguments[0]);
    if (!path || stat(path, &status) != 0)
        sqlite3_result_int(context, tt_is_gone(path));
    else if (S_ISDIR(status.st_mode))
        sqlite3_result_int(context, access(path, R_OK | X_OK) == 0);
    else
        sqlite3_result_int(context,
                           tt_seen_before(sqlite3_user_data(context), tt_stamp_of(path, &status)));
}

void tt_seen_close(struct tt_seen_files *seen)
{
    sqlite3_create_function(seen->catalog->db, "is_no_longer_bad", 1, SQLITE_UTF8, seen,
                            is_no_longer_bad, NULL, NULL);
    tt_execute(seen->catalog, "DELETE FROM bad_logs WHERE is_no_longer_bad(path)");
    free(seen->stamps);
}
