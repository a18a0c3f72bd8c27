/* The summary, with which `telltale run` also ends. */
#ifndef TT_SUMMARY_H
#define TT_SUMMARY_H

#include "logutils/util/report_writer.h"

/* Prints the summary of one log, or the steps of several. Returns an exit status. */
int tt_print_summary(struct tt_output *out, enum tt_report_writer_format format, size_t count,
                     char **paths);

#endif
