#include "logutils/views/view.h"

void tt_report_facts(struct tt_output *out, struct tt_run_subject *subject,
                     tt_summary_section *const *sections)
{
    struct tt_report_writer writer = tt_report_writer_begin(out, TT_REPORT_HTML);
    for (; *sections; sections++)
        (*sections)(&writer, subject);
    tt_report_writer_end(&writer);
}
