/* Grouping runs into jobs, and sharing a job's core-hours among its runs. */
#ifndef TT_JOBS_H
#define TT_JOBS_H

#include "logutils/catalog/cells.h"
#include "logutils/catalog/database.h"

struct tt_jobs {
    struct tt_catalog *catalog;
    sqlite3_stmt *find, *describe, *touch;
    int64_t last_id;
};

void tt_jobs_prepare(struct tt_jobs *jobs, struct tt_catalog *catalog);
/* The job that a row of `runs` belongs to, or 0 if there is none yet. */
int64_t tt_jobs_find(struct tt_jobs *jobs, const struct tt_cell *run);
/* Makes the row of a new job, once its one run is in the catalog. */
void tt_jobs_add(struct tt_jobs *jobs, int64_t job);
/* Notes that a job has gained or lost a run, in the table temp.touched_jobs. */
void tt_jobs_touch(struct tt_jobs *jobs, int64_t job);
/* Brings the touched jobs, and the core-hours of their runs, up to date. */
void tt_jobs_settle(struct tt_jobs *jobs);

#endif
