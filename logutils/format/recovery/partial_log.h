/* A log in memory to which processes are being added: a new one, or one that an earlier recovery
 * of the same run has written. */
#ifndef TT_PARTIAL_LOG_H
#define TT_PARTIAL_LOG_H

#include "logutils/format/place.h"
#include "logutils/format/recovery/processes.h"

/* Puts the first process that is left in the list, and all others of its run, in that run's log,
 * and drops them from the list. A process that the log has already is not added again. On success
 * the log is on the disk, at `place->path`. Hold the launch's lock. */
bool tt_add_to_log(struct tt_processes *list, const struct tt_destination *destination,
                   const char *writer, struct tt_place *place, struct telltale_error *error);

#endif
