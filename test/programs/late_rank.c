/* Rank 1 comes 0.3 s late to an MPI_Allreduce; around it are a file, a message and a polling loop.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#include <telltale/annotate.h>

static void write_file(void)
{
    TELLTALE_REGION("\"out\" <b>");
    int file = open("data", O_WRONLY | O_CREAT, 0600);
    if (write(file, "12345", 5) != 5)
        perror("data");
    close(file);
}

int main(int argc, char **argv)
{
    int rank, sum, flag;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    telltale_begin("all");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Recv(&sum, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        usleep(300000);
    } else {
        write_file();
        MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    MPI_Allreduce(&(int){rank + 20}, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < 5000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    for (int i = 0; i < 5; i++)
        MPI_Bcast(&sum, 1, MPI_INT, 0, MPI_COMM_WORLD);
    telltale_end("all");
    MPI_Finalize();
    return sum != 41;
}
