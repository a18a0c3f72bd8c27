/* The sections of the summary and the report for the modules regions, peers, sync and trace.
 * Each prints nothing for a log that lacks its module. */
#ifndef TT_DEEPER_VIEWS_H
#define TT_DEEPER_VIEWS_H

#include "logutils/views/pages/report.h"

tt_summary_section tt_summarize_regions, tt_summarize_peers, tt_summarize_sync, tt_summarize_trace;
tt_report_section tt_report_regions, tt_report_peers, tt_report_sync, tt_report_trace;

#endif
