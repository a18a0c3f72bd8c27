/* Tallies the values that are not among a record's four most common, and promotes them. */
#include "modules/lib/io/sizes.h"

enum { RUNNERS_UP = 32 - TT_COMMON_VALUES };

struct tt_runners_up {
    int count;
    int64_t values[RUNNERS_UP], counts[RUNNERS_UP];
};

/* Ties favour the larger value. */
static bool beats(int64_t value, int64_t count, int64_t other_value, int64_t other_count)
{
    return count > other_count || (count == other_count && value > other_value);
}

static int weakest(const int64_t *values, const int64_t *counts)
{
    int last = 0;
    for (int i = 1; i < TT_COMMON_VALUES; i++)
        if (beats(values[last], counts[last], values[i], counts[i]))
            last = i;
    return last;
}

/* Returns the value's index, or -1 if there is no room for it. */
static int count_runner_up(struct tt_runners_up *runners, int64_t value)
{
    int index = 0;
    while (index < runners->count && runners->values[index] != value)
        index++;
    if (index == RUNNERS_UP)
        return -1;
    if (index == runners->count) {
        runners->values[index] = value;
        runners->counts[index] = 0;
        runners->count++;
    }
    runners->counts[index]++;
    return index;
}

static void swap(int64_t *one, int64_t *other)
{
    int64_t kept = *one;
    *one = *other;
    *other = kept;
}

void tt_tally_uncommon(struct tt_tally *tally, struct telltale_module *module, int64_t *values,
                       int64_t *counts, int64_t value)
{
    int last = weakest(values, counts);
    if (!counts[last]) {
        values[last] = value;
        counts[last] = 1;
        if (tally->runners_up) /* they are from before a fork, which cleared the record */
            tally->runners_up->count = 0;
        return;
    }
    if (!tally->runners_up)
        tally->runners_up = telltale_allocate(module, sizeof *tally->runners_up);
    struct tt_runners_up *runners = tally->runners_up;
    int index = runners ? count_runner_up(runners, value) : -1;
    if (index >= 0 && beats(value, runners->counts[index], values[last], counts[last])) {
        swap(&values[last], &runners->values[index]);
        swap(&counts[last], &runners->counts[index]);
    }
}
