/* The files that ingests have met: those that they took, and the bad ones. */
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
/* Also strikes off the bad logs that are gone, or good again. */
void tt_seen_close(struct tt_seen_files *seen);

/* A number that changes when the file is changed, moved or replaced. */
uint64_t tt_stamp_of(const char *path, const struct stat *status);
/* Whether there is no need to read it. A spare is needed again once its run's log is gone. */
bool tt_seen_before(const struct tt_seen_files *seen, uint64_t stamp);
/* The file that a run now names as its log. The one before it is forgotten. */
void tt_seen_add(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run);
/* Any other that was read. `run` is the one that it is as good a log of, or 0. */
void tt_seen_add_spare(struct tt_seen_files *seen, const char *path, uint64_t stamp, int64_t run);
/* Lists it under its owner, and tells the user if it is news. It gets no stamp, as it may be
 * readable next time. */
void tt_seen_add_bad(struct tt_seen_files *seen, struct tt_users *users, const char *path,
                     const char *reason);

/* True of NULL too. A file that is only out of reach is not gone. */
bool tt_is_gone(const char *path);

#endif
