/* Findings about balance and communication. */
#include <stdio.h>
#include <string.h>

#include "logutils/analysis/rules/rule.h"

/* Calls of one process below which no pattern is called a habit. */
enum { MANY_CALLS = 1000 };
/* The most that latency can explain of one call; the rest is waiting for a late rank. */
static const double message_latency = 100e-6, reduction_latency = 500e-6;
/* Seconds that MPI_Init may take on a sound machine, however short the run. */
static const double usual_start = 3;

bool tt_is_imbalanced(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct tt_efficiency *efficiency = &profile->efficiency;
    const struct tt_straggler *straggler = &profile->straggler;
    double excess = efficiency->most_useful - efficiency->mean_useful;
    /* Uneven I/O and a slow node have findings of their own. */
    double uneven_io = tt_or_zero(profile->io.busiest_time - profile->time.io / profile->processes);
    double slow_node =
        tt_or_zero(straggler->lead * (1 - straggler->processes / profile->processes));
    double saving = excess - fmax(uneven_io, slow_node);
    if (!(saving > 0 && efficiency->load_balance < 0.9))
        return false;
    int32_t rank = profile->time.idle > profile->time.communication
                       ? tt_spread(profile->lives.total, "PROCESS_F_TIME").greatest_rank
                       : profile->mpi_time.least_rank;
    char who[32] = "The busiest rank";
    if (rank >= 0)
        snprintf(who, sizeof who, "Rank %d", rank);
    return tt_found(profile, finding, saving,
                    "%s worked for %s and the average rank for %s: the load balance is %s.", who,
                    tt_human_seconds(efficiency->most_useful).text,
                    tt_human_seconds(efficiency->mean_useful).text,
                    tt_human_percent(efficiency->load_balance).text);
}

bool tt_has_slow_node(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct tt_straggler *straggler = &profile->straggler;
    finding->subject = straggler->host;
    return straggler->host &&
           tt_found(profile, finding, straggler->lead,
                    "The ranks on %s worked for %s, and those on the next slowest node for %s.",
                    tt_shorten(straggler->host, 80).text, tt_human_seconds(straggler->useful).text,
                    tt_human_seconds(straggler->useful - straggler->lead).text);
}

/* Some functions' figures for the average process. */
struct traffic {
    double calls, time, transfers, small;
    const struct telltale_record *heaviest;
};

static void add_traffic(struct traffic *traffic, const struct tt_profile *profile,
                        const struct telltale_record *record)
{
    if (!record)
        return;
    double each = 1 / profile->processes;
    traffic->calls += each * tt_or_zero(tt_number(record, "MPI_CALLS"));
    traffic->time += each * tt_or_zero(tt_time_of(record));
    traffic->transfers += each * tt_or_zero(tt_sum_from(record, "MPI_SIZE_0_256", 6));
    traffic->small += each * tt_or_zero(tt_sum_from(record, "MPI_SIZE_0_256", 2));
    if (!traffic->heaviest || tt_time_of(record) > tt_time_of(traffic->heaviest))
        traffic->heaviest = record;
}

static struct traffic traffic_of(const struct tt_profile *profile, enum telltale_record_kind kind,
                                 const char *const *names)
{
    struct traffic traffic = {0};
    struct tt_walk walk = tt_walk_of(profile, &profile->mpi, kind);
    for (const struct telltale_record *record; (record = tt_next(&walk));)
        for (const char *const *name = names; *name; name++)
            if (strcmp(record->name, *name) == 0)
                add_traffic(&traffic, profile, record);
    return traffic;
}

static struct traffic messages_of(const struct tt_profile *profile)
{
    static const char *const classes[] = {"point-to-point", "request", "one-sided", NULL};
    return traffic_of(profile, TELLTALE_RECORD_BY_GROUP, classes);
}

static bool is_mostly_small(const struct traffic *traffic)
{
    return traffic->small >= MANY_CALLS && traffic->small >= 0.8 * traffic->transfers;
}

/* What even the busiest rank spends in MPI is not caused by imbalance. */
static double latency_cost(const struct tt_profile *profile, const struct traffic *traffic,
                           double latency)
{
    if (profile->time.nested)
        return 0;
    double unavoidable = tt_or_zero(tt_ratio(profile->mpi_time.least, profile->mpi_time.mean));
    return fmin(traffic->time * unavoidable * traffic->small / traffic->transfers,
                traffic->small * latency);
}

bool tt_sends_small_messages(const struct tt_profile *profile, struct tt_finding *finding)
{
    struct traffic messages = messages_of(profile);
    return is_mostly_small(&messages) &&
           tt_found(profile, finding, latency_cost(profile, &messages, message_latency),
                    "The average rank sent or received %s messages of at most 1 KiB, %s of all, "
                    "and spent %s on messages.",
                    tt_human_number(messages.small).text,
                    tt_human_percent(messages.small / messages.transfers).text,
                    tt_human_seconds(messages.time).text);
}

bool tt_reduces_little(const struct tt_profile *profile, struct tt_finding *finding)
{
    static const char *const names[] = {"MPI_Allreduce", "MPI_Reduce", "MPI_Scan", "MPI_Exscan",
                                        NULL};
    struct traffic reductions = traffic_of(profile, TELLTALE_RECORD_BY_NAME, names);
    if (!reductions.heaviest || !is_mostly_small(&reductions))
        return false;
    finding->subject = reductions.heaviest->name;
    return tt_found(profile, finding, latency_cost(profile, &reductions, reduction_latency),
                    "The average rank made %s reductions of at most 1 KiB, chiefly %s, and spent "
                    "%s in reductions.",
                    tt_human_number(reductions.small).text, finding->subject,
                    tt_human_seconds(reductions.time).text);
}

bool tt_polls_heavily(const struct tt_profile *profile, struct tt_finding *finding)
{
    static const char *const names[] = {
        "MPI_Test",    "MPI_Testany",  "MPI_Testall",  "MPI_Testsome",           "MPI_Iprobe",
        "MPI_Improbe", "MPI_Parrived", "MPI_Win_test", "MPI_Request_get_status", NULL,
    };
    struct traffic polls = traffic_of(profile, TELLTALE_RECORD_BY_NAME, names);
    if (!polls.heaviest || polls.calls < 10 * MANY_CALLS)
        return false;
    double messages = messages_of(profile).transfers;
    finding->subject = polls.heaviest->name;
    return polls.calls >= 10 * messages &&
           tt_found(profile, finding, polls.time,
                    "The average rank polled %s times, chiefly with %s, for %s message%s; that "
                    "took about %s.",
                    tt_human_number(polls.calls).text, finding->subject,
                    tt_human_number(messages).text, tt_plural(messages),
                    tt_human_seconds(polls.time).text);
}

/* Seconds of the run that findings about a particular habit of communication account for. */
static double explained_by_habits(const struct tt_profile *profile)
{
    tt_rule_test *const habits[] = {tt_sends_small_messages, tt_reduces_little, tt_polls_heavily};
    double share = 0;
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        struct tt_finding finding = {0};
        if (habits[i](profile, &finding))
            share += finding.share;
    }
    return share * profile->length;
}

bool tt_is_bound_by_mpi(const struct tt_profile *profile, struct tt_finding *finding)
{
    const struct tt_efficiency *efficiency = &profile->efficiency;
    const struct telltale_record *heaviest;
    if (!(efficiency->communication < 0.8) ||
        !tt_heaviest(tt_walk_of(profile, &profile->mpi, TELLTALE_RECORD_BY_NAME), &heaviest, 1))
        return false;
    double calls = tt_calls_of(heaviest), least = profile->mpi_time.least;
    finding->subject = heaviest->name;
    return tt_found(profile, finding, least - explained_by_habits(profile),
                    "Every rank spent at least %s in MPI, and none worked for more than %s: the "
                    "communication efficiency is %s. Most of all: %.48s, at %s and %s a call.",
                    tt_human_seconds(least).text, tt_human_seconds(efficiency->most_useful).text,
                    tt_human_percent(efficiency->communication).text, heaviest->name,
                    tt_human_seconds(tt_ratio(tt_time_of(heaviest), calls)).text,
                    tt_human_bytes(round(tt_ratio(tt_bytes_of(heaviest), calls))).text);
}

bool tt_starts_slowly(const struct tt_profile *profile, struct tt_finding *finding)
{
    struct telltale_spread init = tt_spread(profile->lives.total, "PROCESS_F_MPI_INIT_TIME");
    return init.greatest >= usual_start &&
           tt_found(profile, finding, init.mean,
                    "The average rank spent %s in MPI_Init, and rank %d spent %s.",
                    tt_human_seconds(init.mean).text, init.greatest_rank,
                    tt_human_seconds(init.greatest).text);
}

enum { LONGEST_WAIT = 130 };

static void describe_wait(const struct tt_profile *profile, const struct telltale_record *call,
                          char *text, size_t room)
{
    const char *ranks = tt_text(call, "INSIDE_RANKS");
    double waited = tt_ratio(tt_blocked_time(profile, call), call->processes);
    snprintf(text, room, " Rank%s %.40s%s: in %.48s%s%s.", tt_plural(call->processes),
             ranks ? ranks : "unknown", ranks && strlen(ranks) > 40 ? "..." : "", call->name,
             waited >= 0.01 ? " for " : "", waited >= 0.01 ? tt_human_seconds(waited).text : "");
}

bool tt_was_cut_short(const struct tt_profile *profile, struct tt_finding *finding)
{
    if (!profile->unfinished)
        return false;
    char waits[400] = "";
    double blocked = 0, waiting = 0, most = 0, unlisted = 0;
    struct tt_walk walk = tt_walk_of(profile, &profile->inside, TELLTALE_RECORD_BY_NAME);
    for (const struct telltale_record *call; (call = tt_next(&walk));) {
        size_t used = strlen(waits);
        if (used < sizeof waits - LONGEST_WAIT)
            describe_wait(profile, call, waits + used, sizeof waits - used);
        else
            unlisted += call->processes;
        blocked += tt_blocked_time(profile, call);
        waiting += call->processes;
        finding->subject = call->processes > most ? call->name : finding->subject;
        most = fmax(most, call->processes);
    }
    double unfinished = tt_number(profile->run, "RUN_UNFINISHED");
    char more[48] = "", others[48] = "", silence[96] = "";
    if (unlisted > 0)
        snprintf(more, sizeof more, " In other calls: %.0f.", unlisted);
    if (profile->most_wall > profile->wall)
        snprintf(silence, sizeof silence,
                 " After its last sign of life, the run went on for at most %.16s.",
                 tt_human_seconds(profile->most_wall - profile->wall).text);
    if (waiting < unfinished)
        snprintf(others, sizeof others, " In no recorded call: %.0f.", unfinished - waiting);
    return tt_found(profile, finding, blocked > 0 ? blocked / profile->processes : NAN,
                    "%s of %s processes did not reach their end.%s%s%s%s",
                    tt_human_whole(unfinished).text, tt_human_whole(profile->processes).text, waits,
                    more, others, silence);
}
