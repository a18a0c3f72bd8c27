/* The options --last and --job. */
#include "logutils/commands/common/log_choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/commands/common/log_search.h"
#include "logutils/util/message.h"

enum { MOST_JOBS = 64 };

static bool last;
static const char *jobs[MOST_JOBS];
static size_t job_count;

static int take_job(const char *id)
{
    if (!*id || job_count == MOST_JOBS)
        return tt_misuse("--job needs an id, and can be given at most %d times", MOST_JOBS);
    jobs[job_count++] = id;
    return TT_SUCCESS;
}

const struct tt_option tt_log_choice_options[] = {
    {"last", .help = "Take my latest log; with --job, that job's.", .flag = &last},
    {"job", .argument = "ID", .help = "Take that job's logs; ID:N is its Nth run.",
     .take = take_job},
    {0},
};

/* Finds the logs that one --job names, or with NULL those that --last does. */
static bool find(const char *job, struct tt_found_logs *found)
{
    char id[256], *end = NULL;
    snprintf(id, sizeof id, "%s", job ? job : "");
    char *colon = strrchr(id, ':');
    size_t ordinal = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (ordinal && !*end)
        *colon = '\0';
    else
        ordinal = 0;
    if (!tt_logs_find(&(struct tt_log_query){.job = job ? id : NULL, .newest = last && !ordinal},
                      found))
        return false;
    if (!found->count) {
        tt_complain("you have no log%s%s in %s", job ? " of job " : "", id, found->directory);
        return false;
    }
    if (ordinal > found->count) {
        tt_complain("job %s has only %zu run(s)", id, found->count);
        return false;
    }
    for (size_t i = 0; ordinal && i < found->count; i++) {
        if (i + 1 == ordinal)
            found->logs[0] = found->logs[i];
        else
            free(found->logs[i].path);
    }
    found->count = ordinal ? 1 : found->count;
    return true;
}

static int proceed_with(const struct tt_command *command, int count, char **operands,
                        const struct tt_found_logs *found, size_t searches,
                        tt_with_operands *proceed)
{
    size_t chosen = 0;
    for (size_t i = 0; i < searches; i++)
        chosen += found[i].count;
    bool first = command->takes == TT_TAKES_ONE_LOG;
    if (first && chosen > 1 && searches == 1)
        return tt_complain("job %s has %zu runs; choose one with --job %s:N, or add --last",
                           jobs[0], chosen, jobs[0]);
    if (first && chosen > 1)
        return tt_misuse("give --job only once");
    char **all = calloc(chosen + (size_t)count + 1, sizeof *all);
    if (!all)
        return tt_complain("out of memory");
    memcpy(all + (first ? chosen : 0), operands, (size_t)count * sizeof *all);
    char **next = all + (first ? 0 : count);
    for (size_t i = 0; i < searches; i++)
        for (size_t log = 0; log < found[i].count; log++)
            *next++ = found[i].logs[log].path;
    int status = proceed(command, count + (int)chosen, all);
    free(all);
    return status;
}

int tt_choose_logs(const struct tt_command *command, int count, char **operands,
                   tt_with_operands *proceed)
{
    struct tt_found_logs found[MOST_JOBS] = {0};
    size_t searches = job_count ? job_count : last, done = 0;
    while (done < searches && find(jobs[done], &found[done]))
        done++;
    int status = done < searches ? TT_FAILURE
                                 : proceed_with(command, count, operands, found, searches, proceed);
    for (size_t i = 0; i < searches; i++)
        tt_found_logs_free(&found[i]);
    return status;
}
