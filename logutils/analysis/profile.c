/* The profile's account of time: its split, the POP metrics and the straggling host. */
#include "logutils/analysis/profile.h"

#include <string.h>

#include "logutils/analysis/layers.h"
#include "logutils/analysis/resources.h"
#include "logutils/reader/wrapped_sums.h"
#include "runtime/common/format/run_tables.h"

static struct tt_source source_of(struct telltale_log *log, const char *module, const char *name)
{
    const struct telltale_schema *table = telltale_log_find_table(log, module, name);
    return (struct tt_source){table, telltale_log_total(log, table)};
}

static void find_sources(struct tt_profile *profile)
{
    struct telltale_log *log = profile->log;
    profile->lives = source_of(log, "RUN", "processes");
    profile->inside = source_of(log, "RUN", "inside");
    profile->mpi = source_of(log, "MPI", "functions");
    for (int layer = 0; layer < TT_IO_LAYERS; layer++)
        profile->layers[layer] = source_of(log, tt_layers[layer].module, NULL);
    profile->proc = source_of(log, "PROC", "processes");
    profile->proc_nodes = source_of(log, "PROC", "nodes");
    profile->hw = source_of(log, "HW", "processes");
    profile->hw_nodes = source_of(log, "HW", "nodes");
    profile->net = source_of(log, "NET", "ports");
}

static void describe_run(struct tt_profile *profile)
{
    const struct telltale_record *run = profile->run;
    const char *path = tt_text(run, "RUN_EXECUTABLE");
    profile->program = path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    profile->start = tt_number(run, "RUN_START");
    profile->wall = tt_clamp(tt_number(run, "RUN_END") - profile->start, 0, INFINITY);
    profile->processes = fmax(tt_number(run, "RUN_PROCESSES"), 1);
    profile->hosts = tt_number(run, "RUN_HOSTS");
    profile->unfinished = tt_number(run, "RUN_UNFINISHED") > 0;
    profile->without_mpi = tt_number(run, "RUN_RANKS") == 0;
    profile->open_end = tt_run_end_is_open(run);
    double ended_by = profile->open_end ? tt_number(run, "RUN_ENDED_BY") : NAN;
    profile->most_wall = tt_clamp(ended_by - profile->start, profile->wall, INFINITY);
    profile->stale = tt_number(profile->lives.total, "PROCESS_F_SILENT_TIME") >
                     0.05 * tt_number(profile->lives.total, "PROCESS_F_TIME");

    struct tt_walk notes = tt_walk_run(profile->log, "notes", TELLTALE_RECORD_PLAIN);
    profile->incomplete = profile->wrapped = tt_find(notes, "RUN: " TT_WRAPPED_NOTE);
    struct tt_walk walk = tt_walk_run(profile->log, "modules", TELLTALE_RECORD_PLAIN);
    for (const struct telltale_record *module; (module = tt_next(&walk));) {
        profile->incomplete |= tt_number(module, "MODULE_INCOMPLETE") > 0;
        profile->overflowed |= tt_number(module, "MODULE_OVERFLOWED") > 0;
    }
}

/* Ranks start at different times, but leave MPI_Init together. Returns the time from then until
 * the last one has finished. */
static double measure_span(struct tt_profile *profile)
{
    struct tt_time_split *time = &profile->time;
    struct telltale_spread life = tt_spread(profile->lives.total, "PROCESS_F_TIME");
    struct telltale_spread init = tt_spread(profile->lives.total, "PROCESS_F_MPI_INIT_TIME");
    double mean = fmax(life.mean - tt_or_zero(init.mean), 0);
    double span =
        isnan(life.mean) ? profile->wall : fmax(mean, life.greatest - tt_or_zero(init.greatest));
    time->startup = init.mean * profile->processes;
    time->idle = isnan(life.mean) ? NAN : (span - mean) * profile->processes;
    time->total = span * profile->processes + tt_or_zero(time->startup);
    profile->length = time->total / profile->processes;
    return span;
}

static void measure_mpi(struct tt_profile *profile)
{
    const struct telltale_record *total = profile->mpi.total;
    bool none = !total && (profile->without_mpi ||
                           tt_number(tt_module_state(profile->log, "MPI"), "MODULE_ON") > 0);
    profile->time.mpi = none ? 0 : tt_time_of(total);
    profile->time.mpi_estimated = tt_is_estimate(total, "MPI_F_TIME");
    profile->mpi_time = tt_spread(total, "MPI_F_TIME");
    profile->mpi_time.mean = profile->time.mpi / profile->processes;
    if (none)
        profile->mpi_time.greatest = 0;
    if (none || (total && total->processes < profile->processes)) {
        profile->mpi_time.least = 0;
        profile->mpi_time.least_rank = -1;
    }
}

double tt_blocked_time(const struct tt_profile *profile, const struct telltale_record *inside)
{
    double since = tt_number(inside, "INSIDE_SINCE");
    double waited = since > 0 ? profile->start + profile->wall - since : 0;
    return tt_or_zero(tt_clamp(waited, 0, profile->wall)) * inside->processes;
}

/* A call that never returned is in no module's counters. Returns the time added. */
static double add_open_calls(struct tt_profile *profile)
{
    struct tt_time_split *time = &profile->time;
    double room =
        time->total - tt_or_zero(time->startup) - tt_or_zero(time->mpi) - tt_or_zero(time->io);
    double added = 0;
    struct tt_walk walk = tt_walk_of(profile, &profile->inside, TELLTALE_RECORD_BY_NAME);
    for (const struct telltale_record *call; (call = tt_next(&walk));) {
        double blocked = fmin(tt_blocked_time(profile, call), fmax(room - added, 0));
        bool mpi = strncmp(call->name, "MPI_", 4) == 0 && strncmp(call->name, "MPI_File_", 9) != 0;
        *(mpi ? &time->mpi : &time->io) += blocked;
        *(mpi ? &time->mpi_estimated : &time->io_estimated) |= blocked > 0;
        added += blocked;
    }
    time->idle = tt_clamp(time->idle - added, 0, INFINITY);
    return added;
}

/* AutoPerf also counts the MPI calls that the MPI-IO library makes. How many is not known, but no
 * less than what does not fit into the run. */
static void remove_nested_calls(struct tt_profile *profile)
{
    struct tt_time_split *time = &profile->time;
    double excess = time->mpi + time->io - time->total;
    time->nested = excess > 0 && profile->layers[TT_IO_MPIIO].total &&
                   telltale_log_find_table(profile->log, "APMPI", NULL);
    if (time->nested) {
        time->mpi -= fmin(excess, fmin(time->mpi, tt_time_of(profile->layers[TT_IO_MPIIO].total)));
        time->mpi_estimated = true;
    }
}

static void split_the_rest(struct tt_time_split *time)
{
    double room = fmax(time->total - tt_or_zero(time->startup) - tt_or_zero(time->idle), 0);
    double in_calls = tt_or_zero(time->mpi) + tt_or_zero(time->io);
    if (in_calls > room) {
        /* A little excess is the error of clocks and of sampling. */
        time->overlapping = in_calls > 1.05 * room;
        time->mpi *= room / in_calls;
        time->io *= room / in_calls;
    }
    double rest = isnan(time->total) ? NAN : room - in_calls < 1e-9 * room ? 0 : room - in_calls;
    bool whole = !isnan(time->mpi + time->io);
    time->compute = whole ? rest : NAN;
    time->unattributed = whole ? NAN : rest;
}

static void rate_efficiency(struct tt_profile *profile, double span, bool ranks_known)
{
    const struct tt_time_split *time = &profile->time;
    double waiting = (time->mpi + tt_or_zero(time->idle)) / profile->processes;
    /* A killed rank that fell silent early may have been working all along. */
    bool silent = profile->unfinished && time->idle > 0.02 * time->total;
    bool unknown = time->overlapping || time->nested || silent || profile->open_end ||
                   (profile->without_mpi && profile->processes > 1);
    double mean = unknown ? NAN : tt_clamp(span - waiting, 0, span);
    double most = NAN;
    if (ranks_known && !isnan(mean) && profile->mpi_time.greatest <= 1.05 * span)
        most = tt_clamp(span - profile->mpi_time.least, mean, span);
    profile->efficiency = (struct tt_efficiency){
        .load_balance = tt_ratio(mean, most),
        .communication = tt_ratio(most, span),
        .parallel = tt_ratio(mean, span),
        .mean_useful = mean,
        .most_useful = most,
    };
}

/* The host that waited least in MPI is the one that the others waited for. One slow rank on it,
 * or many hosts that are as slow, is the program's imbalance and not the machine's. */
static void find_straggler(struct tt_profile *profile, double span)
{
    const struct telltale_record *slowest = NULL;
    double least = INFINITY, next = INFINITY;
    struct tt_walk walk = tt_walk_of(profile, &profile->mpi, TELLTALE_RECORD_BY_HOST);
    for (const struct telltale_record *host; (host = tt_next(&walk));) {
        double waited = tt_ratio(tt_time_of(host), host->processes);
        next = waited < least ? least : fmin(next, waited);
        slowest = waited < least ? host : slowest;
        least = fmin(least, waited);
    }
    profile->straggler = (struct tt_straggler){NULL, NAN, NAN, NAN};
    if (!slowest || isinf(next) || isnan(profile->efficiency.most_useful))
        return;
    double lead = next - least;
    bool alike = tt_spread(slowest, "MPI_F_TIME").greatest < least + lead / 2;
    bool alone = lead > (profile->mpi_time.mean - least) / 2;
    bool telling = slowest->processes > 1 || profile->hosts > 2;
    if (alike && alone && telling)
        profile->straggler =
            (struct tt_straggler){slowest->name, slowest->processes, span - least, lead};
}

void tt_profile_of(struct telltale_log *log, struct tt_profile *profile)
{
    *profile = (struct tt_profile){.log = log, .run = telltale_log_run(log)};
    find_sources(profile);
    describe_run(profile);
    double span = measure_span(profile);
    measure_mpi(profile);
    tt_measure_io(profile);
    double open_calls = add_open_calls(profile);
    remove_nested_calls(profile);
    split_the_rest(&profile->time);
    /* The last sign of life may be the start of a call, which then does not fit before it. */
    profile->time.overlapping &= !profile->open_end;
    rate_efficiency(profile, span, open_calls <= 0.02 * profile->time.total);
    find_straggler(profile, span);
    tt_measure_resources(profile);
}
