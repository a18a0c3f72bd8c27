/* Two ranks that use MPI, MPI-IO, POSIX and STDIO, each with known amounts, in a given folder. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char buffer[4096];

static void must(int succeeded)
{
    if (!succeeded)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

static void use_files(int rank)
{
    int fd = open("secretshared", O_CREAT | O_WRONLY, 0600);
    must(pwrite(fd, buffer, 1000, 1000 * rank) == 1000 && close(fd) == 0);
    if (rank == 1) {
        fd = open("secretbefore", O_CREAT | O_WRONLY, 0600);
        must(write(fd, buffer, 30) == 30 && close(fd) == 0);
        must(rename("secretbefore", "secretafter") == 0);
        must(open("secretmissing", O_RDONLY) < 0);
        FILE *stream = fopen("secret odd\n\xff", "w");
        must(fwrite(buffer, 1, 7, stream) == 7 && fclose(stream) == 0);
        must(puts("done") >= 0);
    }
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "secretcollective", MPI_MODE_CREATE | MPI_MODE_WRONLY,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 2048 * rank, buffer, 2048, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    must(argc == 2 && chdir(argv[1]) == 0);
    use_files(rank);
    if (rank == 0)
        MPI_Send(buffer, 300, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(buffer, sizeof buffer, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(buffer, 50, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Sendrecv(buffer, 10 + rank, MPI_BYTE, !rank, 0, buffer + 100, 100, MPI_BYTE, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_free(&copy);
    return MPI_Finalize();
}
