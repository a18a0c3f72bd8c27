/* The view of the module trace: how much it holds, and how well its clocks agree. */
#include "logutils/views/trace/trace.h"

#include "logutils/views/list.h"

const struct telltale_record *tt_trace_tally(struct telltale_log *log)
{
    return telltale_log_total(log, telltale_log_find_table(log, "TRACE", "processes"));
}

static void describe_clocks(struct tt_output *out, const struct tt_clocks *clocks)
{
    if (clocks->count > clocks->unaligned + 1)
        tt_printf(out, "; the nodes' clocks agree within %s",
                  tt_human_seconds(clocks->error / 1e9).text);
    if (clocks->unaligned)
        tt_printf(out, "; %zu node%s could not be aligned, and keep%s the system's time",
                  clocks->unaligned, tt_plural((double)clocks->unaligned),
                  clocks->unaligned == 1 ? "s" : "");
}

void tt_describe_trace(struct tt_output *out, const struct telltale_record *tally,
                       const struct tt_clocks *clocks)
{
    double kept = tt_number(tally, "TRACE_EVENTS"), dropped = tt_number(tally, "TRACE_DROPPED");
    tt_printf(out, "%s event%s", tt_human_whole(kept).text, tt_plural(kept));
    if (dropped > 0)
        tt_printf(out, ", and %s that did not fit (see TELLTALE_TRACE_LIMIT and TELLTALE_MEMORY)",
                  tt_human_whole(dropped).text);
    describe_clocks(out, clocks);
}

static void summarize_trace(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct telltale_record *tally = tt_trace_tally(subject->profile.log);
    if (!tally)
        return;
    struct tt_clocks clocks = tt_clocks_of(&subject->reading);
    tt_line(writer, "Trace", "%s", "");
    tt_describe_trace(&writer->line, tally, &clocks);
    tt_line_add(writer, "; `telltale trace` exports them for Perfetto");
    tt_json_object(writer, "trace");
    tt_json_number(writer, "events", tt_number(tally, "TRACE_EVENTS"));
    tt_json_number(writer, "dropped_events", tt_number(tally, "TRACE_DROPPED"));
    tt_json_number(writer, "clock_error_seconds", clocks.error / 1e9);
    tt_json_number(writer, "unaligned_nodes", (double)clocks.unaligned);
    tt_json_end(writer);
    tt_clocks_free(&clocks);
}

static void report_trace(struct tt_output *out, struct tt_run_subject *subject)
{
    if (tt_trace_tally(subject->profile.log))
        tt_report_facts(out, subject, (tt_summary_section *const[]){summarize_trace, NULL});
}

static void compare_trace(struct tt_pairing *pairing)
{
    tt_pair_table_named(pairing, "TRACE", "processes");
}

const struct tt_view tt_trace_view = {
    .tables = {{"TRACE"}},
    .summarize = summarize_trace,
    .report = {600, "trace", "Trace", report_trace},
    .compare = compare_trace,
};
