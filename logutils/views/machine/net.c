/* The module net: the busiest fabric, and the ports' counters. */
#include "logutils/views/machine/sections.h"

void tt_summarize_network(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_network_figures *network = &subject->profile.network;
    tt_line(writer, "Network", "%s", "");
    tt_line_figure(writer, "%s a node", network->rate, tt_human_rate);
    if (!isnan(network->rate)) {
        tt_line_add(writer, " over %s", network->fabric->name);
        if (isnan(network->utilization))
            tt_line_add(writer, ", link speed not known");
        else
            tt_line_add(writer, ", %s of the link's %s",
                        tt_human_percent(network->utilization).text,
                        tt_human_rate(network->link_speed).text);
        tt_line_add(writer, " (other jobs included)");
    }
    tt_line_or(writer, "not measured");
    tt_json_object(writer, "network");
    tt_json_text(writer, "fabric", network->fabric ? network->fabric->name : NULL);
    tt_json_number(writer, "bytes_sent", network->bytes_sent);
    tt_json_number(writer, "bytes_received", network->bytes_received);
    tt_json_number(writer, "node_bytes_per_second", network->rate);
    tt_json_number(writer, "link_bytes_per_second", network->link_speed);
    tt_json_number(writer, "utilization", network->utilization);
    tt_json_end(writer);
}

void tt_report_fabrics(struct tt_output *out, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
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
