#include "logutils/views/pages/report.h"

#include <stdlib.h>

#include "logutils/views/list.h"
#include "logutils/views/pages/findings.h"
#include "logutils/views/pages/run.h"
#include "logutils/views/pages/time.h"
#include "runtime/common/base/bytes.h"

static int by_position(const void *left, const void *right)
{
    return ((const struct tt_report_section *)left)->position -
           ((const struct tt_report_section *)right)->position;
}

/* A section that prints nothing is left out. */
static void draw_section(struct tt_output *out, const struct tt_report_section *section,
                         struct tt_run_subject *subject)
{
    struct tt_output body = {0};
    if (section->write)
        section->write(&body, subject);
    if (body.size) {
        tt_html_section(out, section->id, section->title);
        tt_print_bytes(out, body.data, body.size);
        tt_html_section_end(out);
    }
    tt_output_free(&body);
}

#define VIEW_SECTION(name) tt_##name##_view.report,

void tt_draw_report(struct tt_output *out, void *subject)
{
    struct tt_report_section sections[] = {{1, "time", "Where the time went", tt_report_time},
                                           {2, "findings", "Findings", tt_report_findings},
                                           {1001, "run", "The run", tt_report_run},
                                           TT_VIEWS(VIEW_SECTION)};
    qsort(sections, TT_COUNT(sections), sizeof *sections, by_position);

    const struct tt_profile *profile = &((struct tt_run_subject *)subject)->profile;
    struct tt_output subtitle = {0};
    tt_print_outline(&subtitle, profile);
    tt_print_char(&subtitle, '\0');
    tt_html_begin(out, tt_program_of(profile), subtitle.data);
    tt_output_free(&subtitle);
    for (size_t i = 0; i < TT_COUNT(sections); i++)
        draw_section(out, &sections[i], subject);
    tt_html_end(out);
}
