#include "runtime/core/signals.h"

#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/core/system_calls.h"

static uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

/* Stands for "paused instead of blocked". No real mask has this value, since SIGKILL cannot be
 * blocked. */
#define ONLY_PAUSED UINT64_MAX

uint64_t tt_block_signals(void)
{
    if (!telltale_system_calls_begin()) {
        telltale_pause();
        return ONLY_PAUSED;
    }
    /* A blocked fault would end the process without its handler. */
    uint64_t old = 0, all = ~(signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGSYS));
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof all);
    return old;
}

void tt_restore_signals(uint64_t mask)
{
    if (mask == ONLY_PAUSED) {
        telltale_resume();
        return;
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    telltale_system_calls_end();
}

void tt_discard_signal(int signal)
{
    uint64_t raised = signal_bit(signal);
    syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
}

static bool is_in_handler(void)
{
    sigset_t blocked;
    struct sigaction action;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    return false;
}

static bool has_small_stack(void)
{
    enum { AMPLE = 128 << 10 };
    pthread_attr_t attributes;
    size_t size = AMPLE;
    if (syscall(SYS_gettid) != getpid() && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size < AMPLE;
}

bool tt_is_confined(void)
{
    return !tt_may_call(TT_CALLS_BASIC) || is_in_handler() || has_small_stack();
}
