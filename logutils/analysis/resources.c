/* What a run used of the machine: memory, processors, network and energy. */
#include "logutils/analysis/resources.h"

#include <string.h>

static void measure_memory(struct tt_profile *profile)
{
    const struct telltale_record *total = profile->proc.total;
    struct tt_memory_figures memory = {
        .peak = tt_number(total, "PROC_MAX_RSS"),
        .summed_peaks = tt_number(total, "PROC_SUMMED_MAX_RSS"),
        .peak_rank = tt_spread(total, "PROC_MAX_RSS").greatest_rank,
        .used = NAN,
        .limit = NAN,
    };
    double fullest = -1;
    struct tt_walk walk = tt_walk_of(profile, &profile->proc_nodes, TELLTALE_RECORD_BY_HOST);
    for (const struct telltale_record *host; (host = tt_next(&walk));) {
        /* Use is sampled, so it can miss the peak of a process, which the kernel keeps. */
        double used = tt_number(host, "PROC_MEMORY_USED");
        used = profile->hosts == 1 ? fmax(used, memory.peak) : used;
        double limit = tt_number(host, "PROC_MEMORY_LIMIT");
        if (tt_ratio(used, limit) > fullest) {
            fullest = used / limit;
            memory.used = used;
            memory.limit = limit;
            memory.host = host->name;
        }
    }
    profile->memory = memory;
}

static void measure_processor(struct tt_profile *profile)
{
    const struct telltale_record *hw = profile->hw.total, *nodes = profile->hw_nodes.total;
    const struct telltale_record *proc = profile->proc.total;
    double cpu_time = tt_number(proc, "PROC_F_USER_TIME") + tt_number(proc, "PROC_F_SYSTEM_TIME");
    double counted = tt_number(hw, "HW_F_TIME"), watched = tt_number(nodes, "HW_F_NODE_TIME");
    double memory_rate = tt_ratio(tt_number(nodes, "HW_NODE_MEMORY_BYTES"), watched);
    profile->processor = (struct tt_processor_figures){
        .busy_cores =
            profile->stale || profile->open_end ? NAN : tt_ratio(cpu_time, profile->length),
        .instructions_per_cycle =
            tt_ratio(tt_number(hw, "HW_INSTRUCTIONS"), tt_number(hw, "HW_CYCLES")),
        .flop_rate = tt_ratio(tt_number(hw, "HW_FLOPS"), counted),
        .memory_rate =
            isnan(memory_rate) ? tt_ratio(tt_number(hw, "HW_MEMORY_BYTES"), counted) : memory_rate,
        .estimated = tt_number(hw, "HW_MULTIPLEXED") > 0,
        .on_gpus = tt_number(proc, "PROC_USED_GPU") > 0 ||
                   tt_number(profile->run, "RUN_ALLOCATED_GPUS") > 0,
        .gpu_busy = tt_clamp(
            tt_ratio(tt_number(nodes, "HW_F_GPU_BUSY_TIME"), tt_number(nodes, "HW_GPUS") * watched),
            0, 1),
    };
}

static void measure_network(struct tt_profile *profile)
{
    const struct telltale_record *busiest = NULL;
    struct tt_walk walk = tt_walk_of(profile, &profile->net, TELLTALE_RECORD_BY_GROUP);
    for (const struct telltale_record *fabric; (fabric = tt_next(&walk));)
        if (strcmp(fabric->name, "loopback") != 0 &&
            (!busiest || tt_or_zero(tt_bytes_of(fabric)) > tt_or_zero(tt_bytes_of(busiest))))
            busiest = fabric;
    struct tt_network_figures *network = &profile->network;
    double nodes = busiest ? busiest->processes : 0;
    network->fabric = busiest;
    network->bytes_sent = tt_number(busiest, "NET_BYTES_SENT");
    network->bytes_received = tt_number(busiest, "NET_BYTES_RECEIVED");
    network->rate = tt_ratio(fmax(network->bytes_sent, network->bytes_received),
                             nodes * tt_number(busiest, "NET_F_TIME"));
    network->link_speed = tt_ratio(tt_number(busiest, "NET_LINK_SPEED"), nodes);
    network->utilization = tt_clamp(tt_ratio(network->rate, network->link_speed), 0, 1);
}

static void measure_energy(struct tt_profile *profile)
{
    const struct telltale_record *nodes = profile->proc_nodes.total;
    profile->energy = tt_number(nodes, "PROC_F_ENERGY");
    profile->energy_estimated = tt_number(nodes, "PROC_ENERGY_GAPS") > 0;
    if (!isnan(profile->energy))
        return;
    const double parts[] = {
        tt_number(nodes, "PROC_F_CPU_ENERGY"),
        tt_number(nodes, "PROC_F_MEMORY_ENERGY"),
        fmax(tt_number(nodes, "PROC_F_GPU_ENERGY"),
             tt_number(profile->hw_nodes.total, "HW_F_GPU_ENERGY")),
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (!isnan(parts[i])) {
            profile->energy = tt_or_zero(profile->energy) + parts[i];
            profile->energy_partial = true;
        }
    }
}

void tt_measure_resources(struct tt_profile *profile)
{
    measure_memory(profile);
    measure_processor(profile);
    measure_network(profile);
    measure_energy(profile);
}
