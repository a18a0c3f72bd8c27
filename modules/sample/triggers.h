/* What makes a thread take a sample: a timer of its CPU time, or a perf event.
 *
 * Either sends its signal only to a thread that is in user mode or returning to it, so no system
 * call is interrupted. */
#ifndef TT_SAMPLE_TRIGGERS_H
#define TT_SAMPLE_TRIGGERS_H

#include <signal.h>

#include <telltale/module.h>

#include "modules/lib/stacks/ring.h"
#include "modules/lib/stacks/threads.h"

extern struct telltale_setting tt_sample_event, tt_sample_rate, tt_sample_period;

struct tt_trigger {
    bool has_timer;
    int timer;
    struct tt_ring ring;
    int64_t cpu_time; /* the thread's, in nanoseconds, at its last sample */
};

/* Reads the settings. Returns NULL, or what is wrong with them. */
const char *tt_triggers_choose(void);
/* The events that a sample stands for; 0 where it stands for time. */
int64_t tt_trigger_events(void);

/* Returns NULL, or why it failed. */
const char *tt_trigger_arm(struct tt_trigger *trigger, const struct tt_followed *thread);
void tt_trigger_disarm(struct tt_trigger *trigger);
bool tt_is_from_trigger(const siginfo_t *signal);
/* The calling thread's CPU seconds since the last time. */
double tt_trigger_lap(struct tt_trigger *trigger);

#endif
