/* Setting the scheduler's jobs beside the catalog's. */
#ifndef TT_COVERAGE_H
#define TT_COVERAGE_H

#include "logutils/catalog/database.h"
#include "logutils/util/datetime.h"

/* Fills the temporary table `accounting`, in which `job` is the catalog's job, or NULL for one that
 * left no log. Says what is wrong, if it fails. */
bool tt_load_accounting(struct tt_catalog *catalog, const char *path, enum tt_date_order order);

#endif
