#include "logutils/catalog/store.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "logutils/analysis/findings.h"
#include "logutils/catalog/schema.h"
#include "logutils/cli/message.h"

/* ---- Files that were seen ---- */

uint64_t tt_stamp_of(const char *path, const struct stat *status)
{
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return tt_hash(tt_hash(TT_HASH_START, facts, sizeof facts), path, strlen(path));
}

static int compare_stamps(const void *one, const void *other)
{
    uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;
    return (left > right) - (left < right);
}

static void load_seen(struct tt_store *store)
{
    sqlite3_stmt *all = tt_prepare(store->catalog, "SELECT stamp FROM seen_files");
    while (tt_next_row(store->catalog, all))
        tt_put_bytes(&store->seen, &(int64_t){sqlite3_column_int64(all, 0)}, sizeof(int64_t));
    sqlite3_finalize(all);
    if (store->seen.size)
        qsort(store->seen.data, store->seen.size / sizeof(uint64_t), sizeof(uint64_t),
              compare_stamps);
}

bool tt_store_has_seen(const struct tt_store *store, uint64_t stamp)
{
    return store->seen.size && bsearch(&stamp, store->seen.data, store->seen.size / sizeof stamp,
                                       sizeof stamp, compare_stamps);
}

void tt_store_bad(struct tt_store *store, const char *path, const char *reason)
{
    tt_bind_text(store->add_bad, 1, path);
    tt_bind_text(store->add_bad, 2, reason);
    tt_run_statement(store->catalog, store->add_bad);
    if (sqlite3_changes(store->catalog->db))
        tt_say("%s: %s", path, reason);
    store->tally.bad++;
}

static bool is_gone(const char *path)
{
    struct stat status;
    return !path || (lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR));
}

/* A folder is listed while it cannot be read. A log that was taken once, and then out of reach
 * for a time, is not read again, so it must be struck off here. */
static void is_no_longer_bad(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct stat status;
    const char *path = (const char *)sqlite3_value_text(arguments[0]);
    if (!path || stat(path, &status) != 0)
        sqlite3_result_int(context, is_gone(path));
    else if (S_ISDIR(status.st_mode))
        sqlite3_result_int(context, access(path, R_OK | X_OK) == 0);
    else
        sqlite3_result_int(
            context, tt_store_has_seen(sqlite3_user_data(context), tt_stamp_of(path, &status)));
}

/* ---- Users: Darshan keeps only the number, and asking for a name may go over the network ---- */

struct tt_user {
    struct tt_user *next;
    int64_t uid;
    char name[LOGIN_NAME_MAX];
};

static bool has_uid(const void *user, const void *uid)
{
    return ((const struct tt_user *)user)->uid == *(const int64_t *)uid;
}

static const char *name_of(struct tt_store *store, int64_t uid)
{
    uint64_t hash = tt_hash(TT_HASH_START, &uid, sizeof uid);
    struct tt_user *user = tt_index_find(&store->users, hash, has_uid, &uid);
    if (user)
        return user->name;
    user = malloc(sizeof *user);
    if (!user)
        return NULL;
    *user = (struct tt_user){.next = store->last_user, .uid = uid};
    store->last_user = user;
    const struct passwd *entry = uid == (uid_t)uid ? getpwuid((uid_t)uid) : NULL;
    if (entry)
        snprintf(user->name, sizeof user->name, "%s", entry->pw_name);
    else
        snprintf(user->name, sizeof user->name, "%" PRId64, uid);
    tt_index_add(&store->users, hash, user);
    return user->name;
}

/* ---- Runs ---- */

static void remove_run(struct tt_store *store, int64_t id)
{
    for (int part = 0; part < TT_PART_COUNT; part++)
        tt_execute(store->catalog, "DELETE FROM %s WHERE run = %lld", tt_part_tables[part].name,
                   (long long)id);
    tt_execute(store->catalog,
               "INSERT OR IGNORE INTO touched_jobs SELECT job FROM runs WHERE id = %lld;"
               "DELETE FROM runs WHERE id = %lld",
               (long long)id, (long long)id);
}

static bool was_purged(struct tt_store *store, const struct tt_cell *run)
{
    tt_bind_cell(store->find_purged, 1, &run[TT_RUNS_run_id]);
    return store->any_purged && tt_run_statement(store->catalog, store->find_purged);
}

/* The id under which to store a run, or 0 if the catalog has as much of it already. */
static int64_t make_place(struct tt_store *store, const struct tt_cell *run)
{
    sqlite3_stmt *known = store->find_run;
    tt_bind_cell(known, 1, &run[TT_RUNS_job_id]);
    tt_bind_cell(known, 2, &run[TT_RUNS_run_id]);
    if (!tt_next_row(store->catalog, known)) {
        bool wanted = !was_purged(store, run);
        ++*(wanted ? &store->tally.added : &store->tally.known);
        return wanted ? ++store->last_id : 0;
    }
    int64_t id = sqlite3_column_int64(known, 0);
    /* A copy that went through Darshan's format has lost the ending, and much else. */
    int64_t gain = (run[TT_RUNS_ending].text != NULL) - sqlite3_column_int64(known, 4);
    gain = gain ? gain : run[TT_RUNS_processes].integer - sqlite3_column_int64(known, 1);
    bool fuller = gain ? gain > 0 : run[TT_RUNS_end_time].real > sqlite3_column_double(known, 2);
    bool moved = !fuller && !gain && is_gone(tt_column_text(known, 3));
    sqlite3_reset(known);
    if (fuller)
        remove_run(store, id);
    if (moved) {
        sqlite3_bind_int64(store->move_run, 1, id);
        tt_bind_cell(store->move_run, 2, &run[TT_RUNS_log]);
        tt_run_statement(store->catalog, store->move_run);
    }
    ++*(fuller ? &store->tally.replaced : &store->tally.known);
    return fuller ? id : 0;
}

static void add_run(struct tt_store *store, int64_t id, struct tt_cell *run)
{
    if (!run[TT_RUNS_user].text && run[TT_RUNS_uid].type == SQLITE_INTEGER)
        run[TT_RUNS_user].text = name_of(store, run[TT_RUNS_uid].integer);
    int64_t job = tt_jobs_find(&store->jobs, run);
    sqlite3_bind_int64(store->add_run, 1, id);
    sqlite3_bind_int64(store->add_run, 2, job ? job : ++store->jobs.last_id);
    for (int column = 0; column < TT_RUNS_WIDTH; column++)
        tt_bind_cell(store->add_run, column + 3, &run[column]);
    tt_run_statement(store->catalog, store->add_run);
    if (job)
        tt_jobs_touch(&store->jobs, job);
    else
        tt_jobs_add(&store->jobs, store->jobs.last_id);
}

/* With an id of 0 it only passes over them. */
static void add_parts(struct tt_store *store, int64_t id, struct tt_input *rows)
{
    for (uint64_t part; (part = tt_get_varint(rows)) < TT_PART_COUNT && !rows->failed;) {
        sqlite3_stmt *add = store->add_part[part];
        sqlite3_bind_int64(add, 1, id);
        for (int index = 2, last = sqlite3_bind_parameter_count(add); index <= last; index++) {
            struct tt_cell cell = tt_get_cell(rows);
            tt_bind_cell(add, index, &cell);
        }
        if (id)
            tt_run_statement(store->catalog, add);
    }
}

void tt_store_log(struct tt_store *store, const char *path, uint64_t stamp, struct tt_input *rows)
{
    /* A bad log is not marked as seen, as it may be readable next time. */
    const char *reason = tt_get_cell(rows).text;
    if (reason) {
        tt_store_bad(store, path, reason);
        return;
    }
    struct tt_cell run[TT_RUNS_WIDTH];
    for (int column = 0; column < TT_RUNS_WIDTH; column++)
        run[column] = tt_get_cell(rows);
    int64_t id = make_place(store, run);
    if (id)
        add_run(store, id, run);
    add_parts(store, id, rows);
    sqlite3_bind_int64(store->add_seen, 1, (int64_t)stamp);
    tt_run_statement(store->catalog, store->add_seen);
    tt_bind_text(store->drop_bad, 1, path);
    if (store->any_bad)
        tt_run_statement(store->catalog, store->drop_bad);
}

void tt_store_purge(struct tt_store *store, double before, const char *user)
{
    struct tt_catalog *catalog = store->catalog;
    tt_execute(catalog, "CREATE TEMP TABLE doomed (id INTEGER PRIMARY KEY)");
    sqlite3_stmt *choose = tt_prepare(
        catalog, "INSERT INTO doomed SELECT id FROM runs WHERE end_time < ?1 OR user = ?2");
    sqlite3_bind_double(choose, 1, before);
    tt_bind_text(choose, 2, user);
    tt_run_statement(catalog, choose);
    store->tally.purged = tt_ask(catalog, "SELECT count(*) FROM doomed");
    for (int part = 0; part < TT_PART_COUNT && store->tally.purged; part++)
        tt_execute(catalog, "DELETE FROM %s WHERE +run IN doomed", tt_part_tables[part].name);
    tt_execute(catalog,
               "INSERT OR IGNORE INTO purged_runs SELECT run_id FROM runs WHERE id IN doomed;"
               "INSERT OR IGNORE INTO touched_jobs SELECT job FROM runs WHERE id IN doomed;"
               "DELETE FROM runs WHERE id IN doomed");
}

/* ---- Transactions ---- */

static void prepare_statements(struct tt_store *store)
{
    struct tt_catalog *catalog = store->catalog;
    store->find_run =
        tt_prepare(catalog, "SELECT id, processes, end_time, log, ending NOT NULL FROM runs"
                            " WHERE job_id IS ? AND run_id = ?");
    store->find_purged = tt_prepare(catalog, "SELECT 1 FROM purged_runs WHERE run_id = ?");
    store->add_run = tt_prepare(catalog, "INSERT INTO runs VALUES (?, ?%s)", tt_runs_table.marks);
    store->move_run = tt_prepare(catalog, "UPDATE runs SET log = ?2 WHERE id = ?1");
    store->add_seen = tt_prepare(catalog, "INSERT INTO seen_files VALUES (?)");
    store->add_bad = tt_prepare(catalog, "INSERT INTO bad_logs VALUES (?1, ?2) ON CONFLICT (path)"
                                         " DO UPDATE SET reason = ?2 WHERE reason <> ?2");
    store->drop_bad = tt_prepare(catalog, "DELETE FROM bad_logs WHERE path = ?");
    /* Only a forged digest has a name twice, and it must stop nothing. */
    for (int part = 0; part < TT_PART_COUNT; part++)
        store->add_part[part] = tt_prepare(catalog, "INSERT OR IGNORE INTO %s VALUES (?%s)",
                                           tt_part_tables[part].name, tt_part_tables[part].marks);
}

void tt_store_open(struct tt_store *store, struct tt_catalog *catalog)
{
    *store = (struct tt_store){.catalog = catalog};
    tt_execute(catalog, "BEGIN IMMEDIATE");
    for (const struct tt_finding_rule *rule = tt_finding_rules; rule->id; rule++)
        tt_execute(catalog, "REPLACE INTO rules VALUES (%Q, %Q, %Q)", rule->id, rule->title,
                   rule->advice);
    store->last_id = tt_ask(catalog, "SELECT max(id) FROM runs");
    store->any_purged = tt_ask(catalog, "SELECT 1 FROM purged_runs");
    store->any_bad = tt_ask(catalog, "SELECT 1 FROM bad_logs");
    tt_jobs_prepare(&store->jobs, catalog);
    prepare_statements(store);
    load_seen(store);
}

void tt_store_commit(struct tt_store *store)
{
    tt_jobs_settle(&store->jobs);
    tt_execute(store->catalog, "COMMIT; BEGIN IMMEDIATE");
}

void tt_store_close(struct tt_store *store)
{
    struct tt_catalog *catalog = store->catalog;
    tt_jobs_settle(&store->jobs);
    sqlite3_create_function(catalog->db, "is_no_longer_bad", 1, SQLITE_UTF8, store,
                            is_no_longer_bad, NULL, NULL);
    tt_execute(catalog, "DELETE FROM bad_logs WHERE is_no_longer_bad(path); COMMIT");
    /* What was purged must also leave the file's old pages and the write-ahead log. */
    if (store->tally.purged)
        tt_execute(catalog, "PRAGMA wal_checkpoint(TRUNCATE)");
    for (struct tt_user *user = store->last_user, *next; user; user = next) {
        next = user->next;
        free(user);
    }
    tt_index_free(&store->users);
    tt_buffer_free(&store->seen);
}
