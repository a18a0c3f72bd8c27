/* What makes a thread take a sample: a timer of its CPU time, or a perf event.
 *
 * Either sends its signal only to a thread that is in user mode or returning to it, so no system
 * call is interrupted. */
#ifndef TT_SAMPLE_TRIGGERS_H
#define TT_SAMPLE_TRIGGERS_H

#include <signal.h>

#include <telltale/module.h>

#include "modules/stacks/ring.h"
#include "modules/stacks/threads.h"

extern struct telltale_setting tt_sample_event, tt_sample_rate, tt_sample_period;

struct tt_trigger {
    bool has_timer;
    int timer;
    struct tt_ring ring;
    int64_t fired;           /* nanoseconds of the monotonic clock */
    int64_t sampled, rested; /* nanoseconds of the thread's CPU time */
    int64_t events;          /* since the last sample */
};

/* What a sample stands for: all since the thread's last one. */
struct tt_lap {
    double seconds;
    int64_t events; /* 0 where time is sampled */
};

/* Reads the settings. Returns NULL, or what is wrong with them. */
const char *tt_triggers_choose(void);

/* Returns NULL, or why it failed. */
const char *tt_trigger_arm(struct tt_trigger *trigger, const struct tt_followed *thread);
void tt_trigger_disarm(struct tt_trigger *trigger);
bool tt_is_from_trigger(const siginfo_t *signal);

/* These go around a sample of the calling thread. The first returns false until the thread has run
 * for as long as its last sample took: samples that outlast the period would leave it no time. */
bool tt_trigger_fire(struct tt_trigger *trigger);
struct tt_lap tt_trigger_lap(struct tt_trigger *trigger);

#endif
