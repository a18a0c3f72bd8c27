#include "runtime/process/scheduler.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/system.h"

static int64_t slurm_cores(void);

/* Each field names a variable. The first row whose job id is set applies: Flux often runs inside
 * another scheduler's job, and that job is what the site accounts for. */
static const struct scheduler {
    const char *name, *job_id, *also_needed, *identity;
    const char *cluster, *job_name, *step, *array_job_id, *array_index, *restarts, *account, *queue;
    const char *start_time, *end_time, *nodes, *cores, *gpus, *gpus_per_node;
    bool restarts_unset_means_none, index_zero_means_none;
    int64_t (*count_cores)(void);
} schedulers[] = {
    {"slurm", "SLURM_JOB_ID", .identity = "SLURM_CLUSTER_NAME SLURM_JOB_ID SLURM_RESTART_COUNT",
     .cluster = "SLURM_CLUSTER_NAME", .job_name = "SLURM_JOB_NAME", .step = "SLURM_STEP_ID",
     .array_job_id = "SLURM_ARRAY_JOB_ID", .array_index = "SLURM_ARRAY_TASK_ID",
     .restarts = "SLURM_RESTART_COUNT", .restarts_unset_means_none = true,
     .account = "SLURM_JOB_ACCOUNT", .queue = "SLURM_JOB_PARTITION",
     .start_time = "SLURM_JOB_START_TIME", .end_time = "SLURM_JOB_END_TIME",
     .nodes = "SLURM_JOB_NUM_NODES", .count_cores = slurm_cores, .gpus = "SLURM_GPUS",
     .gpus_per_node = "SLURM_GPUS_ON_NODE"},
    {"pbs", "PBS_JOBID", .identity = "PBS_JOBID", .job_name = "PBS_JOBNAME",
     .array_job_id = "PBS_ARRAY_ID", .array_index = "PBS_ARRAY_INDEX", .account = "PBS_ACCOUNT",
     .queue = "PBS_QUEUE", .nodes = "PBS_NUM_NODES", .cores = "PBS_NP"},
    {"lsf", "LSB_JOBID", .identity = "LSB_JOBID LSB_JOBINDEX", .job_name = "LSB_JOBNAME",
     .array_index = "LSB_JOBINDEX", .index_zero_means_none = true, .account = "LSB_PROJECT_NAME",
     .queue = "LSB_QUEUE", .cores = "LSB_DJOB_NUMPROC"},
    {"cobalt", "COBALT_JOBID", .identity = "COBALT_JOBID", .account = "COBALT_PROJECT",
     .queue = "COBALT_QUEUE", .start_time = "COBALT_STARTTIME", .end_time = "COBALT_ENDTIME",
     .nodes = "COBALT_JOBSIZE"},
    {"sge", "JOB_ID", .also_needed = "SGE_ROOT", .identity = "JOB_ID SGE_TASK_ID",
     .cluster = "SGE_CLUSTER_NAME", .job_name = "JOB_NAME", .array_index = "SGE_TASK_ID",
     .account = "SGE_ACCOUNT", .queue = "QUEUE", .nodes = "NHOSTS", .cores = "NSLOTS"},
    {"flux", "FLUX_JOB_ID", .identity = "FLUX_JOB_ID FLUX_JOB_ID_PATH",
     .array_index = "FLUX_JOB_CC", .nodes = "FLUX_JOB_NNODES"},
};

static const struct scheduler *find_scheduler(void)
{
    for (const struct scheduler *each = schedulers; each < schedulers + TT_COUNT(schedulers);
         each++)
        if (tt_variable(each->job_id) && (!each->also_needed || tt_variable(each->also_needed)))
            return each;
    return NULL;
}

const char *tt_scheduler_identity(void)
{
    const struct scheduler *scheduler = find_scheduler();
    return scheduler ? scheduler->identity : "";
}

/* From a list such as "72(x2),36". */
static int64_t slurm_cores(void)
{
    int64_t total = 0;
    for (const char *list = tt_variable("SLURM_JOB_CPUS_PER_NODE"); list;) {
        char *end;
        long cores = strtol(list, &end, 10), nodes = 1;
        if (strncmp(end, "(x", 2) == 0) {
            nodes = strtol(end + 2, &end, 10);
            end += *end == ')';
        }
        if (cores <= 0 || cores > INT16_MAX || nodes <= 0 || nodes > INT32_MAX ||
            (*end && *end != ','))
            break;
        total += cores * nodes;
        if (!*end)
            return total;
        list = end + 1;
    }
    return TELLTALE_UNAVAILABLE;
}

static int64_t count_gpus(const struct scheduler *scheduler, int64_t nodes)
{
    /* A request may name a type, as in "a100:4". */
    const char *request = tt_variable(scheduler->gpus);
    if (request && !strchr(request, ',')) {
        const char *count = strrchr(request, ':') ? strrchr(request, ':') + 1 : request;
        if (*count && !count[strspn(count, "0123456789")])
            return strtoll(count, NULL, 10);
    }
    /* Other nodes may have been given other numbers. */
    return nodes == 1 ? tt_variable_number(scheduler->gpus_per_node) : TELLTALE_UNAVAILABLE;
}

static telltale_name text(const char *variable)
{
    return telltale_intern_essential(tt_variable(variable));
}

void tt_scheduler_describe(struct tt_run_record *run)
{
    static const struct scheduler none;
    const struct scheduler *scheduler = find_scheduler() ? find_scheduler() : &none;
    run->scheduler = telltale_intern_essential(scheduler->name);
    run->cluster = text(scheduler->cluster);
    run->job_id = text(scheduler->job_id);
    run->job_name = text(scheduler->job_name);
    run->step = text(scheduler->step);
    run->account = text(scheduler->account);
    run->queue = text(scheduler->queue);

    run->array_job_id = text(scheduler->array_job_id);
    run->array_index = tt_variable_number(scheduler->array_index);
    if (scheduler->index_zero_means_none && run->array_index == 0)
        run->array_index = TELLTALE_UNAVAILABLE;
    run->restarts = tt_variable_number(scheduler->restarts);
    if (scheduler->restarts_unset_means_none && !tt_variable(scheduler->restarts))
        run->restarts = 0;

    int64_t start = tt_variable_number(scheduler->start_time),
            end = tt_variable_number(scheduler->end_time);
    run->time_limit =
        end != TELLTALE_UNAVAILABLE && start < end ? end - start : TELLTALE_UNAVAILABLE;
    run->allocated_nodes = tt_variable_number(scheduler->nodes);
    run->allocated_cores =
        scheduler->count_cores ? scheduler->count_cores() : tt_variable_number(scheduler->cores);
    run->allocated_gpus = count_gpus(scheduler, run->allocated_nodes);
}
