/* The sections on what ran, and on how far its log can be trusted. */
#ifndef TT_PAGES_RUN_H
#define TT_PAGES_RUN_H

#include "logutils/views/view.h"

tt_summary_section tt_summarize_job, tt_summarize_caveats;
tt_report_body tt_report_run;

/* The run's size, start and ending in a phrase, which is not escaped. */
void tt_print_outline(struct tt_output *out, const struct tt_profile *profile);

#endif
