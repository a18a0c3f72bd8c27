#include "runtime/shutdown/reduction.h"

#include "logutils/format/digest.h"
#include "logutils/format/section.h"

/* A group holds at most GROUP_MEMORY. Past AMPLE_MEMORY a larger one compresses no better, so it
 * grows only to keep the writers few. */
enum { GROUP_MEMORY = 16 << 20, AMPLE_MEMORY = 1 << 20, FEW_WRITERS = 16 };

/* A failure comes as a set that has failed, or as NULL. */
static struct tt_set *decode(struct tt_buffer *message, const struct tt_set *known)
{
    struct tt_set *set = tt_set_create();
    if (set && (message->failed || !tt_get_sections(tt_input_of(message->data, message->size), set,
                                                    known, SIZE_MAX, NULL)))
        set->failed = true;
    tt_buffer_free(message);
    return set;
}

/* `processes` is how many the result covers. */
typedef void fold_step(struct tt_set *into, const struct tt_set *from, uint32_t processes);

/* Folds the sets of each `span` ranks into the first one's, in order of rank. */
static void fold_up(struct tt_team *team, int64_t span, struct tt_set *set, fold_step *fold)
{
    for (int64_t distance = 1; distance < span && distance < team->size; distance *= 2) {
        struct tt_buffer message = {0};
        int64_t left = team->size - team->rank;
        if (team->rank & distance) {
            tt_put_set(&message, set);
            tt_team_send(team, team->rank - (int)distance, &message);
            tt_buffer_free(&message);
            return;
        }
        if (distance < left) {
            tt_team_receive(team, team->rank + (int)distance, &message);
            struct tt_set *theirs = decode(&message, set);
            fold(set, theirs, (uint32_t)(2 * distance < left ? 2 * distance : left));
            tt_set_destroy(theirs);
        }
    }
}

void tt_broadcast(struct tt_team *team, struct tt_buffer *message)
{
    int64_t distance = 1;
    while (distance < team->size && !(team->rank & distance))
        distance *= 2;
    if (team->rank)
        tt_team_receive(team, team->rank - (int)distance, message);
    while (distance /= 2)
        if (team->rank + distance < team->size)
            tt_team_send(team, team->rank + (int)distance, message);
}

static void fold_plans(struct tt_set *into, const struct tt_set *from, uint32_t processes)
{
    tt_plan_fold(into, from);
    tt_plan_prune(into, processes, false);
}

static void fold_summaries(struct tt_set *into, const struct tt_set *from, uint32_t processes)
{
    (void)processes;
    tt_summary_fold(into, from);
}

static void append(struct tt_set *into, const struct tt_set *from, uint32_t processes)
{
    (void)processes;
    tt_set_append(into, from);
}

static struct tt_set *agree_on_plan(struct tt_team *team, struct tt_set *records)
{
    struct tt_set *plan = tt_plan_create(records);
    tt_plan_prune(plan, 1, false);
    fold_up(team, team->size, plan, fold_plans);
    struct tt_buffer message = {0};
    if (team->rank == 0) {
        tt_plan_prune(plan, (uint32_t)team->size, true);
        tt_put_set(&message, plan);
    }
    tt_broadcast(team, &message);
    struct tt_set *agreed = decode(&message, plan);
    tt_set_destroy(plan);
    return agreed;
}

struct tt_set *tt_reduce(struct tt_team *team, struct tt_set *records)
{
    struct tt_set *plan = agree_on_plan(team, records);
    struct tt_set *summary = tt_summary_create(records, plan);
    tt_set_destroy(plan);
    fold_up(team, team->size, summary, fold_summaries);
    if (team->rank == 0)
        tt_summary_finish(summary, records);
    if (team->rank == 0 && summary && !summary->failed)
        return summary;
    tt_set_destroy(summary);
    return NULL;
}

int tt_group_size(int ranks, int64_t limit, size_t most_memory)
{
    for (int size = 1;; size *= 2) {
        size_t room = ranks / size > FEW_WRITERS ? GROUP_MEMORY : AMPLE_MEMORY;
        if (2 * size > limit || most_memory > room / 2 / (size_t)size)
            return size;
    }
}

void tt_gather_group(struct tt_team *team, struct tt_set *records, int group_size)
{
    fold_up(team, group_size, records, append);
}
