/* `telltale report`: one run as a page that opens with the answer. */
#include "logutils/views/pages/report.h"

#include <limits.h>

#include "logutils/commands/common/save.h"
#include "logutils/util/command.h"
#include "logutils/util/message.h"
#include "logutils/views/list.h"

void tt_report_facts(struct tt_output *out, struct tt_run_subject *subject,
                     tt_summary_section *const *sections)
{
    struct tt_report_writer writer = tt_report_writer_begin(out, TT_REPORT_HTML);
    for (; *sections; sections++)
        (*sections)(&writer, subject);
    tt_report_writer_end(&writer);
}

static void show_figure(struct tt_output *out, const char *label, double value,
                        tt_humanize *humanize, const char *meaning)
{
    tt_html_tile(out, label, humanize(value).text, isnan(value) ? "not in this log" : meaning);
}

static void report_time(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    struct tt_time_part parts[TT_PARTS];
    struct tt_bar bars[TT_PARTS];
    char labels[TT_PARTS][48];
    tt_parts_of(profile, parts);
    for (unsigned i = 0; i < TT_PARTS; i++) {
        bool slight = i > TT_STYLE_IO && parts[i].seconds < 0.001 * profile->length;
        snprintf(labels[i], sizeof labels[i], "%s%s", parts[i].label,
                 profile->open_end    ? " (at least)"
                 : parts[i].estimated ? " (estimated)"
                                      : "");
        bars[i] = (struct tt_bar){labels[i], slight ? NAN : parts[i].seconds, i};
    }
    tt_chart_stacked_bar(out,
                         profile->open_end ? "The average rank, up to the last sign of life"
                                           : "The average rank",
                         bars, TT_PARTS, tt_human_seconds);

    const struct tt_efficiency *efficiency = &profile->efficiency;
    tt_html_group(out, "tiles");
    show_figure(out, "Parallel efficiency", efficiency->parallel, tt_human_percent,
                "above 80% is good");
    show_figure(out, "Load balance", efficiency->load_balance, tt_human_percent,
                "mean over busiest rank");
    show_figure(out, "Comm. efficiency", efficiency->communication, tt_human_percent,
                "of the busiest rank");
    show_figure(out, "File I/O", profile->io.bytes_read + profile->io.bytes_written, tt_human_bytes,
                "read and written");
    show_figure(out, "I/O rate", profile->io.busiest_time == 0 ? 0 : profile->io.rate,
                tt_human_rate, "while in I/O");
    show_figure(out, "Peak memory", profile->memory.peak, tt_human_bytes, "of the largest rank");
    tt_html_group_end(out);
    tt_report_facts(out, subject, (tt_summary_section *const[]){tt_summarize_caveats, NULL});
}

static void report_findings(struct tt_output *out, struct tt_run_subject *subject)
{
    struct tt_finding findings[TT_MOST_FINDINGS];
    size_t count = tt_findings_of(&subject->profile, findings);
    for (const struct tt_finding *finding = findings; finding < findings + count; finding++) {
        tt_html_group(out, "finding");
        if (isnan(finding->share))
            tt_html_tile(out, "", "Warning", NULL);
        else
            tt_html_tile(out, "up to", tt_human_percent(finding->share).text, "of the run");
        tt_html(out, "<div><h3>%s</h3><p>%s</p><p><b>Try:</b> %s</p></div>", finding->rule->title,
                finding->evidence, finding->rule->advice);
        tt_html_group_end(out);
    }
    if (!count)
        tt_html(out, "<p>%s</p>",
                subject->profile.open_end
                    ? "None can be given: the run's end is not known."
                    : "None: nothing that was measured points to a saving of 5%.");
    if (count > 1)
        tt_html_note(out, "Findings may share a cause, so their savings do not add up.");
}

static void report_run(struct tt_output *out, struct tt_run_subject *subject)
{
    tt_report_facts(
        out, subject,
        (tt_summary_section *const[]){tt_summarize_job, tt_summarize_environment, NULL});
    struct telltale_log *log = subject->profile.log;
    struct tt_walk modules = tt_walk_run(log, "modules", TELLTALE_RECORD_PLAIN);
    struct tt_walk notes = tt_walk_run(log, "notes", TELLTALE_RECORD_PLAIN);
    tt_html_heading(out, "What was measured");
    struct tt_report_writer writer = tt_report_writer_begin(out, TT_REPORT_HTML);
    for (const struct telltale_record *record; (record = tt_next(&modules));) {
        const char *reason = tt_text(record, "MODULE_REASON");
        double on = tt_number(record, "MODULE_ON");
        tt_line(&writer, record->name, "%s", on > 0 ? "on" : "off");
        if (on > 0 && tt_number(record, "MODULE_OFF") > 0)
            tt_line_add(&writer, " in %s processes, off in the others", tt_human_whole(on).text);
        if (reason)
            tt_line_add(&writer, ": %s", reason);
    }
    for (const struct telltale_record *record; (record = tt_next(&notes));)
        tt_line(&writer, "Note", "%s", record->name);
    tt_report_writer_end(&writer);
    tt_html_note(out, "A ~ marks an estimate, and n/a what was not measured.");
}

static const struct {
    const char *id, *title;
    tt_report_section *write;
} sections[] = {
    {"time", "Where the time went", report_time},
    {"findings", "Findings", report_findings},
    {"regions", "Regions", tt_report_regions},
    {"timeline", "Ranks against time", tt_report_timeline},
    {"balance", "Balance", tt_report_balance},
    {"mpi", "MPI", tt_report_mpi},
    {"peers", "Peers", tt_report_peers},
    {"sync", "Waiting in collectives", tt_report_sync},
    {"files", "Files", tt_report_files},
    {"machine", "Hardware and network", tt_report_machine},
    {"trace", "Trace", tt_report_trace},
    {"samples", "Call paths", tt_report_samples},
    {"heap", "Heap objects", tt_report_heap},
    {"modules", "Other modules", tt_report_other_tables},
    {"run", "The run", report_run},
};

static void write_page(struct tt_output *out, void *context)
{
    struct tt_run_subject *subject = context;
    struct tt_output subtitle = {0}, body = {0};
    tt_print_outline(&subtitle, &subject->profile);
    tt_print_char(&subtitle, '\0');
    tt_html_begin(out, tt_program_of(&subject->profile), subtitle.data);
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        body.size = 0;
        sections[i].write(&body, subject);
        if (!body.size)
            continue;
        tt_html_section(out, sections[i].id, sections[i].title);
        tt_print_bytes(out, body.data, body.size);
        tt_html_section_end(out);
    }
    tt_html_end(out);
    tt_output_free(&subtitle);
    tt_output_free(&body);
}

static const char *output;

static int report(int count, char **paths)
{
    (void)count;
    struct tt_run_subject subject;
    if (!tt_subject_open(&subject, paths[0]))
        return TT_FAILURE;
    char usual[PATH_MAX];
    tt_name_after_log(usual, paths[0], ".html");
    int status = tt_save(output ? output : usual, write_page, &subject);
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
