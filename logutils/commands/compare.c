/* `telltale compare`: what changed between two runs, or how several scale. */
#include <stdlib.h>

#include "logutils/commands/common/save.h"
#include "logutils/util/command.h"
#include "logutils/views/pages/compare.h"

static bool strong, weak;
static int format;
static const char *output;

static int smaller_first(const void *left, const void *right)
{
    const struct tt_profile *one = &((const struct tt_run_subject *)left)->profile;
    const struct tt_profile *other = &((const struct tt_run_subject *)right)->profile;
    double lead = tt_size_of(one) - tt_size_of(other);
    lead = lead != 0 ? lead : one->start - other->start;
    return (lead > 0) - (lead < 0);
}

static int check_scaling(const struct tt_comparison *study)
{
    qsort(study->runs, study->count, sizeof *study->runs, smaller_first);
    for (const struct tt_run_subject *run = study->runs; run < study->runs + study->count; run++) {
        if (run->profile.unfinished || run->profile.open_end)
            return tt_complain("%s did not finish, so its time says nothing about scaling",
                               run->reading.path);
        if (!(run->profile.length > 0))
            return tt_complain("%s does not tell how long it ran", run->reading.path);
    }
    if (tt_size_of(&study->runs->profile) == tt_size_of(&study->runs[study->count - 1].profile))
        return tt_complain("the runs are all of one size; without --%s, two can be compared",
                           weak ? "weak" : "strong");
    return TT_SUCCESS;
}

static int compare(int count, char **paths)
{
    bool scaling = strong || weak;
    if (strong && weak)
        return tt_misuse("give either --strong or --weak");
    if (count > 2 && !scaling)
        return tt_misuse("more than two logs need --strong or --weak");
    struct tt_comparison comparison = {tt_subjects_open(count, paths), (size_t)count, weak};
    if (!comparison.runs)
        return TT_FAILURE;
    int status = scaling ? check_scaling(&comparison) : TT_SUCCESS;
    if (status == TT_SUCCESS && !(output && strcmp(output, "-") == 0)) {
        struct tt_report_writer writer = tt_report_writer_begin(&tt_stdout, format);
        (scaling ? tt_print_scaling : tt_print_changes)(&writer, &comparison);
        tt_report_writer_end(&writer);
    }
    if (status == TT_SUCCESS && output)
        status = tt_save(output, scaling ? tt_draw_scaling : tt_draw_changes, &comparison);
    return tt_subjects_close(comparison.runs, count) == TT_SUCCESS ? status : TT_FAILURE;
}

static const struct tt_option options[] = {
    {"strong", .help = "The runs solve one problem at different sizes.", .flag = &strong},
    {"weak", .help = "The problem grows with the size of the run.", .flag = &weak},
    {"format", .argument = TT_REPORT_CHOICES, .help = "Text by default.", .choice = &format},
    {"output", 'o', "FILE", "Also write plots to that HTML file.", .text = &output},
    {0},
};

const struct tt_command tt_compare_command = {
    .name = "compare",
    .operands = "LOG LOG...",
    .summary = "Show what changed between two runs, or how a program scales.",
    .options = options,
    .takes = TT_TAKES_LOGS,
    .least_operands = 2,
    .most_operands = TT_ANY_NUMBER,
    .run = compare,
};
