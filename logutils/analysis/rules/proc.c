/* Findings about cores and memory. */
#include "logutils/analysis/rules/rule.h"

static bool shares_cores(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct telltale_record *total = profile->proc.total;
    struct telltale_spread wait = tt_spread(total, "PROC_F_CPU_WAIT_TIME");
    double cpus = tt_spread(total, "PROC_CPUS").mean;
    double neighbours = tt_number(profile->run, "RUN_RANKS_PER_NODE");
    return wait.mean >= 0.1 * profile->length &&
           tt_found(profile, finding, wait.mean,
                    "The average rank was ready to run but had no CPU for %s. It had %s threads "
                    "and could use %s CPU%s, with %s rank%s on a node.",
                    tt_human_seconds(wait.mean).text,
                    tt_human_number(tt_spread(total, "PROC_THREADS").mean).text,
                    tt_human_number(cpus).text, tt_plural(cpus), tt_human_whole(neighbours).text,
                    tt_plural(neighbours));
}

static bool leaves_cores_idle(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct telltale_record *nodes = profile->proc_nodes.total;
    /* Schedulers count hardware threads, of which one for each core is enough. */
    double siblings =
        tt_ratio(tt_number(nodes, "PROC_NODE_CPUS"), tt_number(nodes, "PROC_NODE_CORES"));
    double allocated = tt_number(profile->run, "RUN_ALLOCATED_CORES") / fmax(siblings, 1);
    /* A rank that waits still needs its core, and so does one that is missing from the log. */
    double ranks = fmax(profile->processes, tt_number(profile->run, "RUN_RANKS"));
    double used = fmax(profile->processor.busy_cores / profile->processes, 1) * ranks;
    return !profile->processor.on_gpus && !isnan(profile->processor.busy_cores) &&
           used <= 0.75 * allocated &&
           tt_found(profile, finding, profile->length * (1 - used / allocated),
                    "The job was given %s cores, and this run's %s rank%s kept %s busy.",
                    tt_human_number(allocated).text, tt_human_whole(ranks).text, tt_plural(ranks),
                    tt_human_number(profile->processor.busy_cores).text);
}

static bool nears_memory_limit(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct tt_memory_figures *memory = &profile->memory;
    finding->subject = memory->host;
    return memory->used >= 0.9 * memory->limit &&
           tt_found(profile, finding, NAN, "On %s, %s of the %s allowed were in use.",
                    tt_shorten(memory->host, 80).text, tt_human_bytes(memory->used).text,
                    tt_human_bytes(memory->limit).text);
}

const struct tt_finding_rule tt_proc_rules[] = {
    {"shared-cores", shares_cores, "Ranks or threads compete for a core",
     .advice = "Give each thread a core of its own: check the launcher's binding, OMP_NUM_THREADS, "
               "and what else runs on the node."},
    {"idle-cores", leaves_cores_idle, "Allocated cores were left idle",
     .advice = "Start more ranks or threads, or ask for fewer cores, unless other steps use them "
               "or the run needs their memory."},
    {"memory-limit", nears_memory_limit, "Memory is close to the limit",
     .advice = "Ask for more memory, or put fewer ranks on each node, before a larger case is "
               "killed."},
    {0},
};
