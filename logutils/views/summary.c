/* `telltale summary`: one run on one screen. */
#include "logutils/views/summary.h"

#include "logutils/util/command.h"
#include "logutils/views/deeper/views.h"

static const struct {
    tt_summary_section *write;
    bool paragraph;
} sections[] = {
    {tt_sum_up_job, true},        {tt_sum_up_time, true},     {tt_sum_up_efficiency, false},
    {tt_sum_up_mpi, false},       {tt_sum_up_io, false},      {tt_sum_up_memory, true},
    {tt_sum_up_processor, false}, {tt_sum_up_network, false}, {tt_sum_up_energy, false},
    {tt_sum_up_regions, false},   {tt_sum_up_peers, false},   {tt_sum_up_sync, false},
    {tt_sum_up_trace, false},     {tt_sum_up_paths, false},   {tt_sum_up_other_tables, false},
    {tt_sum_up_caveats, false},   {tt_sum_up_findings, true},
};

void tt_sum_up(struct tt_sheet *sheet, struct tt_run_subject *subject)
{
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        if (sections[i].paragraph)
            tt_paragraph(sheet);
        sections[i].write(sheet, subject);
    }
}

int tt_print_summary(struct tt_output *out, enum tt_sheet_format format, size_t count, char **paths)
{
    struct tt_run_subject subject;
    if (count == 1 && !tt_subject_open(&subject, paths[0]))
        return TT_FAILURE;
    struct tt_sheet sheet = tt_sheet_begin(out, format);
    if (count == 1)
        tt_sum_up(&sheet, &subject);
    int status = count == 1 ? TT_SUCCESS : tt_sum_up_steps(&sheet, count, paths);
    tt_sheet_end(&sheet);
    return count == 1 ? tt_reading_close(&subject.reading) : status;
}

static int format;

static int summary(int count, char **paths)
{
    return tt_print_summary(&tt_stdout, format, (size_t)count, paths);
}

static const struct tt_option options[] = {
    {"format", .argument = TT_SHEET_CHOICES, .help = "Text by default.", .choice = &format},
    {0},
};

const struct tt_command tt_summary_command = {
    .name = "summary",
    .operands = "LOG...",
    .summary = "Say where a run's time went, and what to change.",
    .details = "Several logs are shown as the steps of one job, with the time between them.\n",
    .options = options,
    .takes = TT_TAKES_LOGS,
    .least_operands = 1,
    .most_operands = TT_ANY_NUMBER,
    .run = summary,
};
