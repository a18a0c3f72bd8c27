/* The summary's sections on what the run used of the machine. */
#include "logutils/views/pages/summary.h"

void tt_summarize_memory(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_memory_figures *memory = &subject->profile.memory;
    tt_line(writer, "Memory", "%s", "");
    tt_line_figure(writer, "peak %s", memory->peak, tt_human_bytes);
    if (memory->peak_rank >= 0)
        tt_line_add(writer, " (rank %d)", memory->peak_rank);
    tt_line_figure(writer, "%s over all ranks", memory->summed_peaks, tt_human_bytes);
    tt_line_figure(writer, "fullest node at %s", tt_clamp(memory->used / memory->limit, 0, 1),
                   tt_human_percent);
    if (memory->host)
        tt_line_add(writer, " of %s", tt_human_bytes(memory->limit).text);
    tt_line_or(writer, "not measured");
    tt_json_object(writer, "memory");
    tt_json_number(writer, "peak_bytes", memory->peak);
    tt_json_rank(writer, "peak_rank", memory->peak_rank);
    tt_json_number(writer, "summed_peak_bytes", memory->summed_peaks);
    tt_json_text(writer, "fullest_host", memory->host);
    tt_json_number(writer, "host_used_bytes", memory->used);
    tt_json_number(writer, "host_limit_bytes", memory->limit);
    tt_json_end(writer);
}

void tt_summarize_processor(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_processor_figures *processor = &subject->profile.processor;
    bool no_cycles = isnan(processor->instructions_per_cycle);
    bool no_flops = isnan(processor->flop_rate);
    tt_line(writer, "Processor", "%s", "");
    tt_line_figure(writer, "%s cores busy", processor->busy_cores, tt_human_number);
    tt_line_figure(
        writer, processor->estimated ? "~%s instructions per cycle" : "%s instructions per cycle",
        processor->instructions_per_cycle, tt_human_number);
    tt_line_figure(writer, processor->estimated ? "~%s" : "%s", processor->flop_rate,
                   tt_human_flops);
    tt_line_figure(writer, "~%s from memory", processor->memory_rate, tt_human_rate);
    if (writer->line.size && (no_cycles || no_flops))
        tt_line_add(writer, "; %s%s%s not measured", no_cycles ? "instructions per cycle" : "",
                    no_cycles && no_flops ? " and " : "", no_flops ? "FLOP/s" : "");
    tt_line_or(writer, "not measured");
    if (!isnan(processor->gpu_busy))
        tt_line(writer, "GPUs", "busy for ~%s of the time",
                tt_human_percent(processor->gpu_busy).text);
    else if (processor->on_gpus)
        tt_line(writer, "GPUs", "not measured, so there is no verdict on the use of the processor");
    tt_json_object(writer, "processor");
    tt_json_number(writer, "busy_cores", processor->busy_cores);
    tt_json_number(writer, "instructions_per_cycle", processor->instructions_per_cycle);
    tt_json_number(writer, "flops_per_second", processor->flop_rate);
    tt_json_number(writer, "memory_bytes_per_second", processor->memory_rate);
    tt_json_flag(writer, "estimated", processor->estimated);
    tt_json_flag(writer, "on_gpus", processor->on_gpus);
    tt_json_number(writer, "gpu_busy_share", processor->gpu_busy);
    tt_json_end(writer);
}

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

void tt_summarize_energy(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    tt_line(writer, "Energy", "%s", "");
    tt_line_figure(writer, profile->energy.estimated ? "~%s" : "%s", profile->energy.joules,
                   tt_human_joules);
    tt_line_figure(writer, "%s W on average",
                   profile->stale ? NAN : tt_ratio(profile->energy.joules, profile->wall),
                   tt_human_whole);
    if (!isnan(profile->energy.joules))
        tt_line_add(writer, " (%s, other jobs included)",
                    profile->energy.partial ? "metered parts only" : "whole nodes");
    tt_line_or(writer, "not measured");
    tt_json_object(writer, "energy");
    tt_json_number(writer, "joules", profile->energy.joules);
    tt_json_flag(writer, "estimated", profile->energy.estimated);
    tt_json_flag(writer, "partial", profile->energy.partial);
    tt_json_end(writer);
}
