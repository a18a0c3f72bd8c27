/* `telltale summary`: one run on one screen. */
#include "logutils/views/pages/summary.h"

#include "logutils/util/command.h"
#include "logutils/views/list.h"

static const struct {
    tt_summary_section *write;
    bool paragraph;
} sections[] = {
    {tt_summarize_job, true},           {tt_summarize_time, true},
    {tt_summarize_efficiency, false},   {tt_summarize_mpi, false},
    {tt_summarize_io, false},           {tt_summarize_memory, true},
    {tt_summarize_processor, false},    {tt_summarize_network, false},
    {tt_summarize_energy, false},       {tt_summarize_regions, false},
    {tt_summarize_peers, false},        {tt_summarize_sync, false},
    {tt_summarize_trace, false},        {tt_summarize_paths, false},
    {tt_summarize_other_tables, false}, {tt_summarize_caveats, false},
    {tt_summarize_findings, true},
};

void tt_sum_up(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        if (sections[i].paragraph)
            tt_paragraph(writer);
        sections[i].write(writer, subject);
    }
}

int tt_print_summary(struct tt_output *out, enum tt_report_writer_format format, size_t count,
                     char **paths)
{
    struct tt_run_subject subject;
    if (count == 1 && !tt_subject_open(&subject, paths[0]))
        return TT_FAILURE;
    struct tt_report_writer writer = tt_report_writer_begin(out, format);
    if (count == 1)
        tt_sum_up(&writer, &subject);
    int status = count == 1 ? TT_SUCCESS : tt_summarize_steps(&writer, count, paths);
    tt_report_writer_end(&writer);
    return count == 1 ? tt_reading_close(&subject.reading) : status;
}

static int format;

static int summary(int count, char **paths)
{
    return tt_print_summary(&tt_stdout, format, (size_t)count, paths);
}

static const struct tt_option options[] = {
    {"format", .argument = TT_REPORT_CHOICES, .help = "Text by default.", .choice = &format},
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
