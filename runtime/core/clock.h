/* The choice of clock, and what its ticks are worth. */
#ifndef TT_CLOCK_H
#define TT_CLOCK_H

#include "runtime/common/recovery/spool/spool.h"

/* Chooses the clock, and returns its first tick. */
int64_t tt_clock_start(void);
/* Measures the tick over all the time since then, which costs nothing but on a first call within
 * 0.2 ms, and notes the result and the present moment in the header. */
void tt_clock_calibrate(struct tt_spool_header *header);
int64_t tt_clock_ticks(double seconds);

#endif
