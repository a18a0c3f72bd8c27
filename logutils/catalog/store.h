/* Putting logs into a catalog, so that each run counts once; and taking them out. */
#ifndef TT_STORE_H
#define TT_STORE_H

#include <sys/stat.h>

#include "logutils/catalog/columns.h"
#include "logutils/catalog/jobs.h"
#include "logutils/format/index.h"

struct tt_tally {
    int64_t added, replaced; /* runs */
    int64_t known;           /* logs that were seen before, or are copies, or were purged */
    int64_t bad, purged;
};

struct tt_store {
    struct tt_catalog *catalog;
    struct tt_tally tally;
    struct tt_jobs jobs;
    struct tt_buffer seen; /* the sorted stamps of earlier ingests */
    struct tt_index users;
    struct tt_user *last_user;
    int64_t last_id;
    bool any_purged, any_bad;
    sqlite3_stmt *find_run, *find_purged, *add_run, *move_run, *add_seen, *add_bad, *drop_bad;
    sqlite3_stmt *add_part[TT_PART_COUNT];
};

/* Starts a transaction. Failures show in the catalog. */
void tt_store_open(struct tt_store *store, struct tt_catalog *catalog);
/* Commits, and starts the next. */
void tt_store_commit(struct tt_store *store);
/* Commits, and forgets the bad logs that are gone. */
void tt_store_close(struct tt_store *store);

/* A number that changes when the file is changed, moved or replaced. */
uint64_t tt_stamp_of(const char *path, const struct stat *status);
bool tt_store_has_seen(const struct tt_store *store, uint64_t stamp);
/* Takes the next log from what tt_read_logs made. */
void tt_store_log(struct tt_store *store, const char *path, uint64_t stamp, struct tt_input *rows);
/* Lists a bad log, and tells the user if it is news. */
void tt_store_bad(struct tt_store *store, const char *path, const char *reason);

/* Removes the runs that ended before a time, unless it is NaN, and those of a user, unless that is
 * NULL. They stay out even if their logs are seen again. */
void tt_store_purge(struct tt_store *store, double before, const char *user);

#endif
