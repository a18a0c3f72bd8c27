/* Taking the ends of killed runs from the steps in a scheduler's accounting file. */
#ifndef TT_STEP_ENDS_H
#define TT_STEP_ENDS_H

#include "logutils/catalog/database.h"
#include "logutils/util/datetime.h"

/* Sets `closed` to the number of runs whose end is no longer open, and adds their jobs to
 * temp.touched_jobs. If it fails it says why, and changes no run. */
bool tt_close_ends(struct tt_catalog *catalog, const char *path, enum tt_date_order order,
                   int64_t *closed);

#endif
