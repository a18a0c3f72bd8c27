/* From a stopped process's records to the run's log. */
#ifndef TT_SHUTDOWN_H
#define TT_SHUTDOWN_H

#include "runtime/launcher.h"

/* With the other ranks if they all come, and else through the spool. `began` is a tick. */
void tt_shutdown_in_finalize(const struct tt_launch *launch, int64_t began);
/* Through the spool, with no MPI call. */
void tt_shutdown_at_exit(void);

#endif
