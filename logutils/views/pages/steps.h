/* The summary of several runs: the steps of a job, and the time that no log covers. */
#ifndef TT_PAGES_STEPS_H
#define TT_PAGES_STEPS_H

#include "logutils/util/report_writer.h"

/* Shows the runs in order of time. Returns an exit status. */
int tt_summarize_steps(struct tt_report_writer *writer, size_t count, char **paths);

#endif
