/* The summary of a run. To add a section: write its function, name it here, and give it a row in
 * summary.c. The report shows some of the same sections. */
#ifndef TT_SUMMARY_H
#define TT_SUMMARY_H

#include "logutils/util/report_writer.h"
#include "logutils/views/common/subject.h"

typedef void tt_summary_section(struct tt_report_writer *writer, struct tt_run_subject *subject);

tt_summary_section tt_summarize_job, tt_summarize_environment, tt_summarize_caveats;
tt_summary_section tt_summarize_time, tt_summarize_efficiency, tt_summarize_mpi, tt_summarize_io,
    tt_summarize_other_tables, tt_summarize_findings;
tt_summary_section tt_summarize_memory, tt_summarize_processor, tt_summarize_network,
    tt_summarize_energy;
tt_summary_section tt_summarize_paths;

/* The run's size, start and ending in a phrase, which is not escaped. */
void tt_print_outline(struct tt_output *out, const struct tt_profile *profile);

/* Every section. */
void tt_sum_up(struct tt_report_writer *writer, struct tt_run_subject *subject);
/* Several runs in order of time, and the time between them. Returns an exit status. */
int tt_summarize_steps(struct tt_report_writer *writer, size_t count, char **paths);

/* Prints the summary of one log, or the steps of several. Returns an exit status. */
int tt_print_summary(struct tt_output *out, enum tt_report_writer_format format, size_t count,
                     char **paths);

#endif
