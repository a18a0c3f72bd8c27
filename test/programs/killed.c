/* Computes for that many seconds without a call that is recorded, and then kills itself.
 *
 *     killed SECONDS [finalized | waiting]
 *
 * finalized: it computes after MPI_Finalize. waiting: all ranks but the first wait in MPI_Recv. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifndef SERIAL
#include <mpi.h>
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **words)
{
#ifndef SERIAL
    const char *manner = count > 2 ? words[2] : "";
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(manner, "finalized") == 0)
        MPI_Finalize();
    if (strcmp(manner, "waiting") == 0 && rank > 0)
        MPI_Recv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    for (double end = now() + atof(words[1]); now() < end;)
        continue;
    raise(SIGKILL);
}
