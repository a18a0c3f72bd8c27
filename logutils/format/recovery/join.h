/* Bringing one node's images of a launch into the launch's log. */
#ifndef TT_JOIN_H
#define TT_JOIN_H

#include "logutils/format/recovery/recovery.h"

/* Reports what became of the piece unless it fails, and returns whether it is safe. */
bool tt_join(const struct tt_recovery *recovery, const struct tt_buffer *piece,
             struct telltale_error *error);

void tt_report(const struct tt_recovery *recovery, struct tt_outcome outcome);
/* Returns whether there is patience left, and if so sleeps a moment. Start `waited` at 0. */
bool tt_keep_waiting(const struct tt_recovery *recovery, double *waited);

#endif
