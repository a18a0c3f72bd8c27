/* The report of a run. To add a section: write its function, name it here, and give it a row in
 * report.c. A section whose function prints nothing is left out. */
#ifndef TT_REPORT_H
#define TT_REPORT_H

#include "logutils/util/html/chart.h"
#include "logutils/util/html/table.h"
#include "logutils/views/common/any_table.h"
#include "logutils/views/pages/summary.h"

typedef void tt_report_section(struct tt_output *out, struct tt_run_subject *subject);

tt_report_section tt_report_timeline, tt_report_balance, tt_report_mpi, tt_report_files,
    tt_report_machine, tt_report_other_tables;
tt_report_section tt_report_samples, tt_report_heap;

/* The chart styles of the parts of the time split. */
enum {
    TT_STYLE_COMPUTE,
    TT_STYLE_MPI,
    TT_STYLE_IO,
    TT_STYLE_STARTUP,
    TT_STYLE_IDLE,
    TT_STYLE_REST
};

/* Some of the summary's sections; the list ends with NULL. */
void tt_report_facts(struct tt_output *out, struct tt_run_subject *subject,
                     tt_summary_section *const *sections);
/* A table by its units and roles. */
void tt_report_table(struct tt_output *out, const struct tt_other_table *table);

#endif
