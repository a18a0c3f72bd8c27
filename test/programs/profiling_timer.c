/* Profiles itself as gprof does, and prints what became of its timer and of every signal.
 *
 *   profiling_timer before|after [rival]
 *
 * It sets the timer before or after MPI_Init. With "rival" it later loads PAPI and does not use it,
 * which makes the HW module let go. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    ticks += number == SIGPROF;
}

static void start_profiling(void)
{
    const struct itimerval every_5_ms = {{0, 5000}, {0, 5000}};
    signal(SIGPROF, tick);
    setitimer(ITIMER_PROF, &every_5_ms, NULL);
}

static void report(const char *when)
{
    ticks = 0;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; !ticks && clock() < end;)
        continue;
    printf("%s: %s\n", when, ticks ? "ticking" : "silent");

    const int timers[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};
    for (size_t index = 0; index < sizeof timers / sizeof *timers; index++) {
        struct itimerval timer;
        getitimer(timers[index], &timer);
        printf("timer %d: %ld\n", timers[index], (long)timer.it_interval.tv_usec);
    }
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {.sa_handler = SIG_DFL};
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL || sigismember(&blocked, number))
            printf("signal %d: ignored %d, ours %d, blocked %d\n", number,
                   action.sa_handler == SIG_IGN, action.sa_handler == tick,
                   sigismember(&blocked, number));
    }
}

int main(int argc, char **argv)
{
    if (!strcmp(argv[1], "before"))
        start_profiling();
    MPI_Init(NULL, NULL);
    if (!strcmp(argv[1], "after"))
        start_profiling();
    report("initialized");
    if (argc > 2) {
        dlopen("libpapi.so", RTLD_NOW);
        for (unsigned left = 2; left;)
            left = sleep(left);
        MPI_Barrier(MPI_COMM_WORLD);
        report("refreshed");
    }
    MPI_Finalize();
    report("finalized");
    return 0;
}
