/* Bringing the records up to date while the job runs, for `status` and for recovery. */
#ifndef TT_REFRESH_H
#define TT_REFRESH_H

#include "runtime/common/format/run_tables.h"

/* Gives the record in which a refresh notes Telltale's own memory. */
void tt_refresh_set_record(struct tt_process_record *record);
/* Between these two, intercepted calls refresh the records now and then. */
void tt_refresh_start(void);
void tt_refresh_stop(void);
/* Refreshes them at once, unless a hook is running. Keeps errno. */
void tt_refresh_now(bool safe);
/* The core's own part of a refresh: gaps, the clock, and the last sign of life. */
void tt_refresh_header(void);

#endif
