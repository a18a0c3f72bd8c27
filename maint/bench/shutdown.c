/* shutdown FILES: each rank writes that many files, half of which all ranks share. Rank 0 prints
 * the milliseconds that its MPI_Finalize then takes. Built with KILLED, it dies instead. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SIZE = 64 };

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    static char bytes[SIZE];
    char name[64];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < atoi(argv[1]); i++) {
        if (i % 2)
            snprintf(name, sizeof name, "shared.%d", i);
        else
            snprintf(name, sizeof name, "own.%d.%d", rank, i);
        int file = open(name, O_CREAT | O_WRONLY, 0600);
        if (pwrite(file, bytes, SIZE, rank * SIZE) != SIZE || close(file) != 0) {
            perror(name);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
#ifdef KILLED
    abort();
#endif
    double start = milliseconds();
    MPI_Finalize();
    if (rank == 0)
        printf("%f\n", milliseconds() - start);
    return 0;
}
