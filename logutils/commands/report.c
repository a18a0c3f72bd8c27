/* `telltale report`: one run as a page that opens with the answer. */
#include "logutils/views/pages/report.h"
#include "logutils/commands/common/save.h"
#include "logutils/util/command.h"
#include "logutils/views/common/subject.h"

static const char *output;

static int report(int count, char **paths)
{
    (void)count;
    struct tt_run_subject subject;
    if (!tt_subject_open(&subject, paths[0]))
        return TT_FAILURE;
    char usual[PATH_MAX];
    tt_name_after_log(usual, paths[0], ".html");
    int status = tt_save(output ? output : usual, tt_draw_report, &subject);
    if (status == TT_SUCCESS && !output)
        tt_say("wrote %s", usual);
    return tt_reading_close(&subject.reading) == TT_SUCCESS ? status : TT_FAILURE;
}

static const struct tt_option options[] = {
    {"output", 'o', "FILE", "Write there, or with - to standard output; by default LOG.html here.",
     .text = &output},
    {0},
};

const struct tt_command tt_report_command = {
    .name = "report",
    .operands = "LOG",
    .summary = "Explain a run in one HTML file, with charts.",
    .options = options,
    .takes = TT_TAKES_ONE_LOG,
    .least_operands = 1,
    .most_operands = 1,
    .run = report,
};
