/* The summary's sections on what the run used of the machine. */
#include "logutils/views/summary.h"

void tt_sum_up_memory(struct tt_sheet *sheet, struct tt_run_subject *subject)
{
    const struct tt_memory_figures *memory = &subject->profile.memory;
    tt_line(sheet, "Memory", "%s", "");
    tt_line_figure(sheet, "peak %s", memory->peak, tt_human_bytes);
    if (memory->peak_rank >= 0)
        tt_line_add(sheet, " (rank %d)", memory->peak_rank);
    tt_line_figure(sheet, "%s over all ranks", memory->summed_peaks, tt_human_bytes);
    tt_line_figure(sheet, "fullest node at %s", tt_clamp(memory->used / memory->limit, 0, 1),
                   tt_human_percent);
    if (memory->host)
        tt_line_add(sheet, " of %s", tt_human_bytes(memory->limit).text);
    tt_line_or(sheet, "not measured");
    tt_json_object(sheet, "memory");
    tt_json_number(sheet, "peak_bytes", memory->peak);
    tt_json_rank(sheet, "peak_rank", memory->peak_rank);
    tt_json_number(sheet, "summed_peak_bytes", memory->summed_peaks);
    tt_json_text(sheet, "fullest_host", memory->host);
    tt_json_number(sheet, "host_used_bytes", memory->used);
    tt_json_number(sheet, "host_limit_bytes", memory->limit);
    tt_json_end(sheet);
}

void tt_sum_up_processor(struct tt_sheet *sheet, struct tt_run_subject *subject)
{
    const struct tt_processor_figures *processor = &subject->profile.processor;
    bool no_cycles = isnan(processor->instructions_per_cycle);
    bool no_flops = isnan(processor->flop_rate);
    tt_line(sheet, "Processor", "%s", "");
    tt_line_figure(sheet, "%s cores busy", processor->busy_cores, tt_human_number);
    tt_line_figure(
        sheet, processor->estimated ? "~%s instructions per cycle" : "%s instructions per cycle",
        processor->instructions_per_cycle, tt_human_number);
    tt_line_figure(sheet, processor->estimated ? "~%s" : "%s", processor->flop_rate,
                   tt_human_flops);
    tt_line_figure(sheet, "~%s from memory", processor->memory_rate, tt_human_rate);
    if (sheet->line.size && (no_cycles || no_flops))
        tt_line_add(sheet, "; %s%s%s not measured", no_cycles ? "instructions per cycle" : "",
                    no_cycles && no_flops ? " and " : "", no_flops ? "FLOP/s" : "");
    tt_line_or(sheet, "not measured");
    if (!isnan(processor->gpu_busy))
        tt_line(sheet, "GPUs", "busy for ~%s of the time",
                tt_human_percent(processor->gpu_busy).text);
    else if (processor->on_gpus)
        tt_line(sheet, "GPUs", "not measured, so there is no verdict on the use of the processor");
    tt_json_object(sheet, "processor");
    tt_json_number(sheet, "busy_cores", processor->busy_cores);
    tt_json_number(sheet, "instructions_per_cycle", processor->instructions_per_cycle);
    tt_json_number(sheet, "flops_per_second", processor->flop_rate);
    tt_json_number(sheet, "memory_bytes_per_second", processor->memory_rate);
    tt_json_flag(sheet, "estimated", processor->estimated);
    tt_json_flag(sheet, "on_gpus", processor->on_gpus);
    tt_json_number(sheet, "gpu_busy_share", processor->gpu_busy);
    tt_json_end(sheet);
}

void tt_sum_up_network(struct tt_sheet *sheet, struct tt_run_subject *subject)
{
    const struct tt_network_figures *network = &subject->profile.network;
    tt_line(sheet, "Network", "%s", "");
    tt_line_figure(sheet, "%s a node", network->rate, tt_human_rate);
    if (!isnan(network->rate)) {
        tt_line_add(sheet, " over %s", network->fabric->name);
        if (isnan(network->utilization))
            tt_line_add(sheet, ", link speed not known");
        else
            tt_line_add(sheet, ", %s of the link's %s", tt_human_percent(network->utilization).text,
                        tt_human_rate(network->link_speed).text);
        tt_line_add(sheet, " (other jobs included)");
    }
    tt_line_or(sheet, "not measured");
    tt_json_object(sheet, "network");
    tt_json_text(sheet, "fabric", network->fabric ? network->fabric->name : NULL);
    tt_json_number(sheet, "bytes_sent", network->bytes_sent);
    tt_json_number(sheet, "bytes_received", network->bytes_received);
    tt_json_number(sheet, "node_bytes_per_second", network->rate);
    tt_json_number(sheet, "link_bytes_per_second", network->link_speed);
    tt_json_number(sheet, "utilization", network->utilization);
    tt_json_end(sheet);
}

void tt_sum_up_energy(struct tt_sheet *sheet, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    tt_line(sheet, "Energy", "%s", "");
    tt_line_figure(sheet, profile->energy_estimated ? "~%s" : "%s", profile->energy,
                   tt_human_joules);
    tt_line_figure(sheet, "%s W on average",
                   profile->stale ? NAN : tt_ratio(profile->energy, profile->wall), tt_human_whole);
    if (!isnan(profile->energy))
        tt_line_add(sheet, " (%s, other jobs included)",
                    profile->energy_partial ? "metered parts only" : "whole nodes");
    tt_line_or(sheet, "not measured");
    tt_json_object(sheet, "energy");
    tt_json_number(sheet, "joules", profile->energy);
    tt_json_flag(sheet, "estimated", profile->energy_estimated);
    tt_json_flag(sheet, "partial", profile->energy_partial);
    tt_json_end(sheet);
}
