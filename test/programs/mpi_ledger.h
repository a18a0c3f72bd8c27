/* Lets a program state what each of its MPI calls must add to the log: see harness/ledger.py.
 *
 *   CALL(Send, 24, 0, values, 3, MPI_DOUBLE, peer, 0, comm);     sends 24 bytes and receives none
 *
 * With -DLARGE, SIZED calls the large-count form. With PROFILED in the environment, both call the
 * PMPI_ names. A call that fails ends the job, unless it is made by FAILING. */
#ifndef MPI_LEDGER_H
#define MPI_LEDGER_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define HAVE_MPI_4
#endif
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
#define HAVE_MPI_4_1
#endif

#define CALL_AS(function, sent, received, ...) \
    ledger_add(#function, sent, received,      \
               succeeded(#function, (profiled ? P##function : function)(__VA_ARGS__)))
#define CALL(name, ...) CALL_AS(MPI_##name, __VA_ARGS__)
#define FAILING(name, ...) ledger_add("MPI_" #name, 0, 0, failed(#name, MPI_##name(__VA_ARGS__)))

#if defined(LARGE) && MPI_VERSION >= 4
#define SIZED(name, ...) CALL_AS(MPI_##name##_c, __VA_ARGS__)
typedef MPI_Count count_t;
typedef MPI_Aint offset_t;
#else
#define SIZED(name, ...) CALL_AS(MPI_##name, __VA_ARGS__)
typedef int count_t;
typedef int offset_t;
#endif

static int rank, peer, profiled;
static struct ledger_line {
    const char *function;
    long long calls, errors, sent, received;
} ledger[512];

static inline void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "rank %d: %s went wrong\n", rank, what);
        MPI_Abort(WORLD, 1);
    }
}

static inline int succeeded(const char *function, int result)
{
    require(result == MPI_SUCCESS, function);
    return result;
}

static inline int failed(const char *function, int result)
{
    require(result != MPI_SUCCESS, function);
    return result;
}

static inline struct ledger_line *ledger_line(const char *function)
{
    struct ledger_line *line = ledger;
    while (line->function && strcmp(line->function, function) != 0)
        line++;
    line->function = function;
    return line;
}

static inline int ledger_add(const char *function, long long sent, long long received, int result)
{
    struct ledger_line *line = ledger_line(function);
    line->calls++;
    line->errors += result != MPI_SUCCESS;
    line->sent += sent;
    line->received += received;
    return result;
}

static inline void ledger_open(int *argc, char ***argv)
{
    MPI_Init(argc, argv);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    profiled = getenv("PROFILED") != NULL;
}

static inline int ledger_close(void)
{
    char path[32];
    snprintf(path, sizeof path, "ledger.%d", rank);
    FILE *file = fopen(path, "w");
    require(file != NULL, path);
    for (const struct ledger_line *line = ledger; line->function; line++)
        fprintf(file, "%s %lld %lld %lld %lld\n", line->function, line->calls, line->errors,
                line->sent, line->received);
    fclose(file);
    return MPI_Finalize();
}

#endif
