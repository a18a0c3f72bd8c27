/* The summary of a run. To add a section: write its function, name it here, and give it a row in
 * summary.c. The report shows some of the same sections. */
#ifndef TT_SUMMARY_H
#define TT_SUMMARY_H

#include "logutils/util/report_writer.h"
#include "logutils/views/subject.h"

typedef void tt_summary_section(struct tt_sheet *sheet, struct tt_run_subject *subject);

tt_summary_section tt_sum_up_job, tt_sum_up_environment, tt_sum_up_caveats;
tt_summary_section tt_sum_up_time, tt_sum_up_efficiency, tt_sum_up_mpi, tt_sum_up_io,
    tt_sum_up_other_tables, tt_sum_up_findings;
tt_summary_section tt_sum_up_memory, tt_sum_up_processor, tt_sum_up_network, tt_sum_up_energy;
tt_summary_section tt_sum_up_paths;

/* The run's size, start and ending in a phrase, which is not escaped. */
void tt_print_outline(struct tt_output *out, const struct tt_profile *profile);

/* Every section. */
void tt_sum_up(struct tt_sheet *sheet, struct tt_run_subject *subject);
/* Several runs in order of time, and the time between them. Returns an exit status. */
int tt_sum_up_steps(struct tt_sheet *sheet, size_t count, char **paths);

/* Prints the summary of one log, or the steps of several. Returns an exit status. */
int tt_print_summary(struct tt_output *out, enum tt_sheet_format format, size_t count,
                     char **paths);

#endif
