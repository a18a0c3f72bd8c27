/* Making logs from spool files, as the user whose files they are. It can be repeated, can run on
 * several nodes at once, and removes a file only when its contents are safe in the log's folder. */
#ifndef TT_RECOVERY_H
#define TT_RECOVERY_H

#include "runtime/common/recovery/options.h"

/* Recovers the dead launches in one user's spool folder. */
void tt_recover_folder(const struct tt_recovery *recovery, int folder);
/* Adds one process to its run's log, from its own memory. Returns whether it is safe. */
bool tt_recover_image(const struct tt_recovery *recovery, const struct tt_image *image,
                      const char *roster_entry);
/* Finishes the logs for which this node's parts are waiting. */
void tt_recover_waiting(const struct tt_recovery *recovery, int folder);
/* The same for all the user's parts in a log folder. */
void tt_recover_log_folder(const struct tt_recovery *recovery, const char *path);

#endif
