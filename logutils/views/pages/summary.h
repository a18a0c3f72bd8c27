/* The summary of one run. */
#ifndef TT_PAGES_SUMMARY_H
#define TT_PAGES_SUMMARY_H

#include "logutils/views/view.h"

tt_summary_section tt_summarize_run;

#endif
