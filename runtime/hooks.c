#include "runtime/hooks.h"

#include <errno.h>
#include <sched.h>

#include <telltale/interpose.h>

#include "runtime/arena.h"
#include "runtime/budget.h"
#include "runtime/clock.h"
#include "runtime/identity.h"
#include "runtime/registry.h"
#include "runtime/system.h"

#define NEVER INT64_MAX

static bool in_hook;
static TT_THREAD_LOCAL bool self_in_hook;

static bool try_to_begin(void)
{
    if (__atomic_test_and_set(&in_hook, __ATOMIC_ACQUIRE))
        return false;
    telltale_pause();
    self_in_hook = true;
    return true;
}

void tt_hooks_begin(void)
{
    while (!try_to_begin())
        sched_yield();
}

void tt_hooks_end(void)
{
    self_in_hook = false;
    telltale_resume();
    __atomic_clear(&in_hook, __ATOMIC_RELEASE);
}

void tt_hooks_setup(bool begins)
{
    tt_hooks_begin();
    tt_registry_setup(begins);
    tt_hooks_end();
}

void tt_hooks_forked(void)
{
    in_hook = self_in_hook = false;
    tt_refresh_stop();
}

bool telltale_read_source(const struct telltale_module *module, int64_t *values)
{
    for (uint32_t i = 0; i < module->source->counter_count; i++)
        values[i] = TELLTALE_UNAVAILABLE;
    int saved = errno;
    bool in_own_hook = self_in_hook;
    if (!in_own_hook)
        tt_hooks_begin();
    bool estimated = telltale_is_recording(module) && module->source->read(values);
    if (!in_own_hook)
        tt_hooks_end();
    errno = saved;
    return estimated;
}

static void schedule(int64_t tick)
{
    __atomic_store_n(&telltale_dispatch.next_refresh, tick, __ATOMIC_RELAXED);
}

void tt_refresh_start(void)
{
    schedule(telltale_now() + tt_clock_ticks(1));
}

void tt_refresh_stop(void)
{
    schedule(NEVER);
}

void tt_refresh_header(void)
{
    tt_clock_calibrate(tt_arena_header());
    tt_own_process_record()->memory = (int64_t)tt_budget_used();
    tt_arena_update_copy();
}

static void refresh(bool safe)
{
    int64_t start = telltale_now(), second = tt_clock_ticks(1);
    schedule(start + second);
    tt_registry_refresh(safe);
    tt_refresh_header();
    /* However slow the counters are to read, that takes about a thousandth of the time at most. */
    int64_t pause = 1000 * (telltale_now() - start);
    if (pause > second)
        schedule(start + (pause < 60 * second ? pause : 60 * second));
}

void tt_refresh_now(bool safe)
{
    int saved = errno;
    uint64_t mask = tt_block_signals();
    if (try_to_begin()) {
        if (telltale_dispatch.next_refresh != NEVER)
            refresh(safe);
        tt_hooks_end();
    }
    tt_restore_signals(mask);
    errno = saved;
}
