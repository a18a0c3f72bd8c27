/* What the batch scheduler's environment says about the job. */
#ifndef TT_SCHEDULER_H
#define TT_SCHEDULER_H

#include "runtime/common/format/run_tables.h"

void tt_scheduler_describe(struct tt_run_record *run);
/* The names of the variables that tell the job from any other; empty outside a job. */
const char *tt_scheduler_identity(void);

#endif
