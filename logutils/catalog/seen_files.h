/* The files that earlier ingests have read, good and bad, so that unchanged ones are skipped. */
#ifndef TT_SEEN_FILES_H
#define TT_SEEN_FILES_H

#include <sys/stat.h>

#include "logutils/catalog/database.h"
#include "logutils/catalog/users.h"
#include "runtime/common/base/bytes.h"

struct tt_seen_files {
    struct tt_catalog *catalog;
    uint64_t *stamps; /* a hash table of the logs that runs had before this ingest */
    size_t capacity;
    bool any_spare, any_bad; /* from earlier ingests */
    sqlite3_stmt *add, *add_spare, *find_spare, *drop_spare, *add_bad, *drop_bad;
};

void tt_seen_open(struct tt_seen_files *seen, struct tt_catalog *catalog);
/* Also removes from bad_logs those that are gone, or good again. */
void tt_seen_close(struct tt_seen_files *seen);

/* A number that changes when the file is changed, moved or replaced. */
uint64_t tt_stamp_of(const char *path, const struct stat *status);
/* Whether the file can be skipped. A spare, which is a second copy of a run's log, is read again
 * once the first is gone. */
bool tt_seen_before(const struct tt_seen_files *seen, uint64_t stamp);
/* Records the file that runs.log now names, in place of the run's earlier one. */
void tt_seen_add(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run);
/* Records a file that added nothing. `run` is the run whose log it could replace, or 0. */
void tt_seen_add_spare(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run);
/* Lists a bad log under its owner, and reports it unless it was listed before. It gets no stamp, as
 * it may be readable next time. */
void tt_seen_add_bad(struct tt_seen_files *seen, struct tt_users *users, const char *path,
                     const char *reason);

/* Whether the path is NULL or does not exist. An unreachable file is not gone. */
bool tt_is_gone(const char *path);

#endif
