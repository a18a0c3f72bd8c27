/* Two ranks: rank 0 writes, sleeps while rank 1 waits for it, and sends; then both read. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char bytes[100000];

static int write_early(void)
{
    int descriptor = open("plain", O_CREAT | O_WRONLY, 0600);
    FILE *stream = fopen("stream", "w");
    for (int i = 0; i < 1000; i++)
        fputs("123456789\n", stream);
    return write(descriptor, bytes, 3000) != 3000 || close(descriptor) || fclose(stream);
}

int main(int argc, char **argv)
{
    int rank, failed = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        failed = write_early();
        MPI_Recv(NULL, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        usleep(1500000); /* longer than the narrowest bins reach */
        MPI_Send(bytes, 500, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Sendrecv(NULL, 0, MPI_CHAR, 0, 0, bytes, 500, MPI_CHAR, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "plain", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_read_at(file, 0, bytes, 2000, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Finalize();
    return failed;
}
