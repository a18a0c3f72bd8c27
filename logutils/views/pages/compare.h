/* Comparisons of runs. Each prints text or JSON, and can draw the same as a page. */
#ifndef TT_COMPARE_H
#define TT_COMPARE_H

#include "logutils/util/report_writer.h"
#include "logutils/views/common/subject.h"

struct tt_comparison {
    struct tt_run_subject *runs;
    size_t count;
    bool weak; /* of a scaling study: the problem grows with the run */
};

/* What changed from the first run to the second. */
void tt_print_changes(struct tt_report_writer *writer, const struct tt_comparison *comparison);
void tt_draw_changes(struct tt_output *out, void *comparison);

/* The runs must be in order of tt_size_of. */
void tt_print_scaling(struct tt_report_writer *writer, const struct tt_comparison *comparison);
void tt_draw_scaling(struct tt_output *out, void *comparison);

#endif
