/* The report's section on processors, memory, network and energy, with the roofline. */
#include "logutils/views/machine/peaks.h"
#include "logutils/views/pages/report.h"
#include "runtime/common/settings/settings.h"

struct telltale_setting tt_peak_flops = {
    .name = "TELLTALE_PEAK_GFLOPS",
    .type = TELLTALE_SETTING_NUMBER,
    .fallback = "0",
    .help = "Peak GFLOP/s of one node's processors, for the report's roofline; 0 is unknown.",
};
struct telltale_setting tt_peak_bandwidth = {
    .name = "TELLTALE_PEAK_MEMORY_GBS",
    .type = TELLTALE_SETTING_NUMBER,
    .fallback = "0",
    .help = "Peak memory bandwidth of one node in GB/s, likewise.",
};

static void draw_roofline(struct tt_output *out, double intensity, double rate, double peak,
                          double bandwidth)
{
    double ridge = peak / bandwidth, bound = fmin(peak, intensity * bandwidth);
    const double x[] = {pow(10, floor(log10(fmin(intensity, ridge) / 2))), ridge,
                        pow(10, ceil(log10(fmax(intensity, ridge) * 2)))};
    const double y[] = {x[0] * bandwidth, peak, peak};
    const struct tt_series series[] = {
        {"The most that a node can do", TT_SERIES_LINE, 0, x, y, 3},
        {"This run", TT_SERIES_POINTS, 1, &intensity, &rate, 1},
    };
    tt_html_group(out, "charts");
    tt_chart_plot(out, &(struct tt_plot){
                           .title = "Roofline",
                           .x = {"FLOPs for each byte from memory", .logarithmic = true},
                           .y = {"FLOP/s of a node", .logarithmic = true, .greatest = 1.5 * peak},
                           .series = series,
                           .count = 2,
                       });
    tt_html_group_end(out);
    tt_html_note(out,
                 "At about %s FLOPs a byte, %s sets the limit. A node reached %s, which is %s of "
                 "that limit.",
                 tt_human_number(intensity).text,
                 intensity < ridge ? "memory bandwidth" : "the processor",
                 tt_human_flops(rate).text, tt_human_percent(rate / bound).text);
}

static void report_roofline(struct tt_output *out, const struct tt_profile *profile)
{
    const struct tt_processor_figures *processor = &profile->processor;
    if (processor->on_gpus || !(processor->flop_rate > 0 && processor->memory_rate > 0))
        return;
    tt_settings_load();
    tt_setting_resolve(&tt_peak_flops);
    tt_setting_resolve(&tt_peak_bandwidth);
    if (tt_peak_flops.number > 0 && tt_peak_bandwidth.number > 0)
        draw_roofline(out, processor->flop_rate / processor->memory_rate,
                      processor->flop_rate / fmax(profile->hosts, 1), 1e9 * tt_peak_flops.number,
                      1e9 * tt_peak_bandwidth.number);
    else
        tt_html_note(out, "For a roofline plot, set %s and %s to the peaks of one node.",
                     tt_peak_flops.name, tt_peak_bandwidth.name);
}

static void list_fabrics(struct tt_output *out, const struct tt_profile *profile)
{
    static const char *const counts[] = {"NET_PACKETS_SENT", "NET_ERRORS", "NET_DROPS",
                                         "NET_RETRIES", "NET_STALLS"};
    if (!profile->net.total)
        return;
    tt_html_heading(out, "Network ports");
    tt_html_table(out);
    tt_html_text_column(out, "Fabric");
    tt_html_number_columns(out, "Sent|Received|Share of link speed|Packets sent|Errors|Drops|"
                                "Retries|Stall ticks");
    tt_html_table_body(out);
    struct tt_walk walk = tt_walk_of(profile, &profile->net, TELLTALE_RECORD_BY_GROUP);
    for (const struct telltale_record *fabric; (fabric = tt_next(&walk));) {
        double sent = tt_number(fabric, "NET_BYTES_SENT");
        double received = tt_number(fabric, "NET_BYTES_RECEIVED");
        double capacity = tt_number(fabric, "NET_LINK_SPEED") * tt_number(fabric, "NET_F_TIME");
        tt_html_row(out);
        tt_html_text_cell(out, fabric->name);
        tt_html_cell(out, sent, tt_human_bytes);
        tt_html_cell(out, received, tt_human_bytes);
        tt_html_share_cell(out, tt_ratio(fmax(sent, received), capacity));
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            tt_html_cell(out, tt_number(fabric, counts[i]), tt_human_number);
    }
    tt_html_table_end(out);
    tt_html_note(out, "Ports count the whole node: other jobs and file systems too.");
}

static void name_processor(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct telltale_record *nodes = subject->profile.proc_nodes.total;
    const char *model = tt_text(nodes, "PROC_CPU_MODEL");
    if (!nodes)
        return;
    tt_line(writer, "Node", "%s", model ? model : "");
    tt_line_figure(writer, "%s cores", tt_spread(nodes, "PROC_NODE_CORES").mean, tt_human_number);
    tt_line_figure(writer, "%s of memory", tt_number(nodes, "PROC_NODE_MEMORY") / nodes->processes,
                   tt_human_bytes);
}

void tt_report_machine(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    tt_report_facts(out, subject,
                    (tt_summary_section *const[]){name_processor, tt_summarize_processor,
                                                  tt_summarize_memory, tt_summarize_network,
                                                  tt_summarize_energy, NULL});
    report_roofline(out, profile);
    list_fabrics(out, profile);
    struct tt_other_table counters = {0};
    if (!isnan(profile->processor.instructions_per_cycle) &&
        tt_other_table_of(profile->log, profile->hw.table, &counters))
        tt_report_table(out, &counters);
}
