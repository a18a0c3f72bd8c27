/* The log that all ranks write together. */
#ifndef TT_TOGETHER_H
#define TT_TOGETHER_H

#include "logutils/format/place.h"
#include "runtime/shutdown/team.h"

/* Every rank takes the same steps, whatever its settings or failures, and follows rank 0's
 * settings. Returns whether the log is known to be in place; rank 0 then has its path in `place`.
 * `began` is the tick from which Telltale's own time counts. */
bool tt_write_together(struct tt_team *team, int64_t began, struct tt_place *place,
                       struct telltale_error *error);

#endif
