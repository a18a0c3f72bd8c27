/* The report of a run. */
#ifndef TT_PAGES_REPORT_H
#define TT_PAGES_REPORT_H

#include "logutils/util/output.h"

/* Takes a struct tt_run_subject. */
void tt_draw_report(struct tt_output *out, void *subject);

#endif
