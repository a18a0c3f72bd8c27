/* The least that a preloaded tool can add to a call that it times: one more call and return, and
 * two readings of the cycle counter. It wraps the timed calls of percall.c, and counts nothing.
 * A poll need not be timed, so there it only counts. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <telltale/module.h>

struct telltale_clock telltale_clock = {.cycle_counter = true};
static int64_t ticks, polls;

/* Every argument of these functions travels as a machine word. */
#define WORDS_1(type) type a
#define WORDS_3(type) WORDS_1(type), type b, type c
#define WORDS_4(type) WORDS_3(type), type d
#define WORDS_5(type) WORDS_4(type), type e
#define WORDS_6(type) WORDS_5(type), type f
#define WORDS_7(type) WORDS_6(type), type g
#define WORDS_12(type) WORDS_7(type), type h, type i, type j, type k, type l

#define TIMED(name, WORDS)                     \
    long timed_##name(WORDS(long)) asm(#name); \
    long timed_##name(WORDS(long))             \
    {                                          \
        static long (*next)(WORDS(long));      \
        if (__builtin_expect(!next, 0))        \
            next = dlsym(RTLD_NEXT, #name);    \
        int64_t start = telltale_now();        \
        long result = next(WORDS());           \
        ticks += telltale_now() - start;       \
        return result;                         \
    }

#define COUNTED(name, WORDS)                     \
    long counted_##name(WORDS(long)) asm(#name); \
    long counted_##name(WORDS(long))             \
    {                                            \
        static long (*next)(WORDS(long));        \
        if (__builtin_expect(!next, 0))          \
            next = dlsym(RTLD_NEXT, #name);      \
        long result = next(WORDS());             \
        polls += (int)result == 0;               \
        return result;                           \
    }

COUNTED(MPI_Iprobe, WORDS_5)
COUNTED(MPI_Testany, WORDS_5)
TIMED(MPI_Sendrecv, WORDS_12)
TIMED(MPI_Irecv, WORDS_7)
TIMED(MPI_Isend, WORDS_7)
TIMED(MPI_Waitall, WORDS_3)
TIMED(MPI_Allreduce, WORDS_6)
TIMED(pwrite, WORDS_4)
TIMED(pread, WORDS_4)
TIMED(open, WORDS_3)
TIMED(close, WORDS_1)

/* Like any tool under test, it shows by a log that it was loaded. */
__attribute__((destructor)) static void write_log(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/floor", getenv("TELLTALE_LOG_DIR"));
    FILE *log = fopen(path, "w");
    if (log) {
        fprintf(log, "%lld ticks, %lld polls\n", (long long)ticks, (long long)polls);
        fclose(log);
    }
}
