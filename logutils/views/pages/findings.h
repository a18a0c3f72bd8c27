/* The sections on what to change. */
#ifndef TT_PAGES_FINDINGS_H
#define TT_PAGES_FINDINGS_H

#include "logutils/views/view.h"

tt_summary_section tt_summarize_findings;
tt_report_body tt_report_findings;

#endif
