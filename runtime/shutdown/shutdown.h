/* From a stopped process's records to the run's log. */
#ifndef TT_SHUTDOWN_H
#define TT_SHUTDOWN_H

#include "runtime/launcher.h"

/* With the other ranks if they all come, and else through the spool. `began` is a tick. */
void tt_shutdown_in_finalize(const struct tt_launch *launch, int64_t began);
/* Through the spool, with no MPI call. */
void tt_shutdown_at_exit(void);
/* `telltale run` logs the non-MPI processes on its own node, once and not after each of them. */
bool tt_is_collected_by_run(void);

/* Makes the logs of this user's dead jobs on this node, so that their spool files do not pile up
 * where no epilog does it. Usually there are none. */
void tt_recover_earlier_jobs(void);

#endif
