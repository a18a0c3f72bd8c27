/* Merging nodes' parts into their run's log, as a stream: one part is in memory at a time. */
#ifndef TT_LOG_MERGE_H
#define TT_LOG_MERGE_H

#include "runtime/common/recovery/log_lock.h"
#include "runtime/common/recovery/part/node_part.h"

struct tt_merge_source {
    const struct tt_node_part *part; /* in memory; or NULL */
    const char *name;                /* else that of its file */
    struct tt_buffer fates;          /* the merger's; the caller frees it */
    bool damaged;                    /* set by the merger, which then passes over it */
};

struct tt_merge_request {
    struct tt_merge_source *sources; /* in order of rank */
    size_t source_count;
    int folder; /* of their files */
    const struct tt_destination *destination;
    const char *writer;
    struct tt_log_lock *lock; /* held */
};

enum tt_merge_result { TT_MERGE_FAILED, TT_MERGE_WRITTEN, TT_MERGE_NOTHING_LEFT };

/* Puts the first process that is left, and all others of its run, in that run's log. One that the
 * log has already is brought up to date, and never counts twice. When written, the log is on the
 * disk at `log_path->path`. Launches may share a key, so repeat it until nothing is left. */
enum tt_merge_result tt_merge_run(const struct tt_merge_request *request,
                                  struct tt_log_path *log_path, struct telltale_error *error);

#endif
