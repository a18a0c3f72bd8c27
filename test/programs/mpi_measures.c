/* Calls of known size and duration, on two ranks. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

/* Each edge of the size histogram, and one byte more. */
static void sizes(int rank)
{
    static const int edges[] = {256, 1 << 10, 8 << 10, 256 << 10, 1 << 20};
    static char buffer[2 << 20];
    for (int i = 0; i < 10; i++) {
        MPI_Request request;
        if (rank == 0) {
            MPI_Send(buffer, edges[i / 2] + i % 2, MPI_CHAR, 1, 0, WORLD);
        } else {
            MPI_Irecv(buffer, sizeof buffer, MPI_CHAR, 0, 0, WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    MPI_Send(buffer, 1, MPI_CHAR, MPI_PROC_NULL, 0, WORLD);
}

/* Rank 0 waits for a late rank 1, and prints how long that took. */
static void late_rank(int rank)
{
    MPI_Barrier(MPI_COMM_SELF);
    usleep(rank ? 150000 : 0);
    double start = MPI_Wtime();
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("barrier %.9f\n", MPI_Wtime() - start);
}

static void polls(int rank)
{
    int flag;
    double start = MPI_Wtime();
    for (int i = 0; i < 200000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 5, WORLD, &flag, MPI_STATUS_IGNORE);
    if (rank == 0)
        printf("polls %.9f\n", MPI_Wtime() - start);
    for (int i = 0; i < 100; i++)
        MPI_Test(&(MPI_Request){MPI_REQUEST_NULL}, &flag, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    sizes(rank);
    late_rank(rank);
    polls(rank);
    return MPI_Finalize();
}
