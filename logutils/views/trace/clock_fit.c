/* Finds the lead and drift of one clock against another. */
#include <math.h>

#include "logutils/views/trace/clocks.h"

/* At `time`, the lead was between `least` and `most`. */
struct bound {
    int64_t time;
    double least, most;
};

static double middle(const struct bound *bound)
{
    return (bound->least + bound->most) / 2;
}

static size_t find_bounds(const struct tt_node_clock *clock, const struct tt_node_clock *reference,
                          struct bound *bounds)
{
    size_t count = 0;
    for (size_t i = 0; i < TT_MARKS; i++) {
        struct tt_clock_sync_point own = clock->sync_points[i], other = reference->sync_points[i];
        if (own.entered && other.entered)
            bounds[count++] = (struct bound){own.entered, (double)(own.entered - other.left),
                                             (double)(own.left - other.entered)};
    }
    return count;
}

static const struct bound *tightest(const struct bound *bounds, size_t count, int64_t from,
                                    int64_t to)
{
    const struct bound *best = NULL;
    for (const struct bound *bound = bounds; bound < bounds + count; bound++)
        if (bound->time >= from && bound->time <= to &&
            (!best || bound->most - bound->least < best->most - best->least))
            best = bound;
    return best;
}

static double lead_at(const struct tt_node_clock *clock, int64_t time)
{
    return clock->lead + clock->drift * (double)(time - clock->anchor);
}

/* A line through the best sync point of the run's first third and the best of its last. The error
 * is theirs, and whatever the line misses another sync point by. */
static void fit_line(struct tt_node_clock *clock, const struct bound *bounds, size_t count)
{
    int64_t first = bounds->time, last = bounds[count - 1].time, third = (last - first) / 3;
    const struct bound *early = tightest(bounds, count, first, first + third);
    const struct bound *late = tightest(bounds, count, last - third, last);
    if (!early || !late || late->time <= early->time)
        return;
    clock->anchor = early->time;
    clock->lead = middle(early);
    clock->drift = (middle(late) - middle(early)) / (double)(late->time - early->time);
    double miss = 0;
    for (const struct bound *bound = bounds; bound < bounds + count; bound++) {
        double lead = lead_at(clock, bound->time);
        miss = fmax(miss, fmax(bound->least - lead, lead - bound->most));
    }
    clock->error =
        fmax(fabs(early->most - early->least), fabs(late->most - late->least)) / 2 + miss;
}

void tt_clock_fit(struct tt_node_clock *clock, const struct tt_node_clock *reference)
{
    struct bound bounds[TT_MARKS], common = {0, -INFINITY, INFINITY};
    size_t count = clock == reference ? 0 : find_bounds(clock, reference, bounds);
    clock->aligned = count || clock == reference;
    if (!count)
        return;
    for (size_t i = 0; i < count; i++) {
        common.least = fmax(common.least, bounds[i].least);
        common.most = fmin(common.most, bounds[i].most);
    }
    clock->lead = middle(&common);
    clock->error = fabs(common.most - common.least) / 2;
    /* No one lead suits all sync points, so the clocks run at different rates. */
    if (common.least > common.most)
        fit_line(clock, bounds, count);
}

int64_t tt_clock_align(const struct tt_node_clock *clock, int64_t time)
{
    double lead = clock ? lead_at(clock, time) : 0;
    return fabs(lead) < 0x1p61 ? time - llround(lead) : time;
}
