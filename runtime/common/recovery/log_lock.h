/* The right to write one launch's log: a file in the log's folder, where file locks may not work.
 *
 * Its holder keeps touching it. One that has stood still for long may be taken over, and can then
 * do no harm: the new holder first removes its unfinished log, so that it has nothing to publish.
 */
#ifndef TT_LOG_LOCK_H
#define TT_LOG_LOCK_H

#include <time.h>

#include "runtime/common/recovery/launch_folder.h"

struct tt_log_lock {
    char path[PATH_MAX];
    int fd; /* -1 unless it is held */
    time_t touched;
};

/* Returns 1 if it took the lock, 0 if another has it, and -1 on an error. */
int tt_log_lock_take(struct tt_log_lock *lock, const struct tt_launch_folder *launch,
                     struct telltale_error *error);
/* Cheap enough to call for every record. */
void tt_log_lock_refresh(struct tt_log_lock *lock);
bool tt_log_lock_is_held(const struct tt_log_lock *lock);
void tt_log_lock_release(struct tt_log_lock *lock);

#endif
