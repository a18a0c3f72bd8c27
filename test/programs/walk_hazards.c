/* Rare but lawful things that a stack walk could spoil. The argument picks a case, and the exit
 * status is 0 if it was unharmed. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile sink;

static void burn(int milliseconds)
{
    for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

/* ---- A thread is cancelled only where it allows that ---- */

static volatile bool came_through;

/* Each frame has pages of its own, which the unwinder probes with system calls. */
static void descend(int depth)
{
    char room[10000];
    sink = room;
    if (depth)
        descend(depth - 1);
    free(sink = malloc(10));
    burn(5);
}

static void *doomed(void *unused)
{
    pthread_cancel(pthread_self());
    descend(10);
    came_through = true;
    pthread_testcancel();
    return unused;
}

static bool cancel(void)
{
    pthread_t thread;
    void *result;
    return pthread_create(&thread, NULL, doomed, NULL) == 0 && pthread_join(thread, &result) == 0 &&
           result == PTHREAD_CANCELED && came_through;
}

/* ---- A child that no fork handler has heard of, as container tools make ---- */

static bool bare_child(void)
{
    int status;
    sink = malloc(12345);
    if (syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L) == 0) {
        free(sink);
        _exit(0);
    }
    return wait(&status) > 0 && status == 0;
}

/* ---- Signal stacks ---- */

enum { AMPLE = 1 << 17 };
static volatile size_t stack_taken;

static void measure_and_burn(int number)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (stack.ss_flags & SS_ONSTACK)
        stack_taken = (size_t)((char *)stack.ss_sp + stack.ss_size - (char *)&number);
    if (number == SIGUSR1)
        burn(40);
}

/* Below the stack lie pages that fault. */
static bool handle_on_stack(int number, size_t size)
{
    char *memory = mmap(NULL, AMPLE + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct sigaction action = {.sa_handler = measure_and_burn, .sa_flags = SA_ONSTACK};
    stack_taken = 0;
    return mprotect(memory + AMPLE, size, PROT_READ | PROT_WRITE) == 0 &&
           sigaltstack(&(stack_t){.ss_sp = memory + AMPLE, .ss_size = size}, NULL) == 0 &&
           sigaction(number, &action, NULL) == 0 && raise(number) == 0 && stack_taken;
}

/* It has room for a second signal and a modest handler, and no more. */
static bool small_stack(void)
{
    return handle_on_stack(SIGUSR1, AMPLE) && handle_on_stack(SIGUSR1, 2 * stack_taken + 2048);
}

/* Go's runtime needs its stack, and a reader of urgent data needs its call to be interrupted. */
static bool own_flags(void)
{
    int ends[2];
    char byte;
    timer_t timer;
    struct sigevent notice = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    const struct itimerspec often = {{0, 200000000}, {0, 10000000}};
    alarm(20);
    return handle_on_stack(SIGURG, AMPLE) && pipe(ends) == 0 &&
           timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0 &&
           timer_settime(timer, 0, &often, NULL) == 0 && read(ends[0], &byte, 1) == -1 &&
           timer_delete(timer) == 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*is_unharmed)(void);
    } cases[] = {{"cancel", cancel},
                 {"bare-child", bare_child},
                 {"small-stack", small_stack},
                 {"own-flags", own_flags}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return !cases[i].is_unharmed();
    return 2;
}
