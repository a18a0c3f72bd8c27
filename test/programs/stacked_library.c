/* A library that makes POSIX and MPI calls of its own, for stacked_plugin.c to wrap. */
#include <mpi.h>
#include <unistd.h>

/* Writes half as many bytes as it is given, as a compressor might. */
int stacked_write(int file, const char *data, int size)
{
    usleep(2000);
    return write(file, data, (size_t)size / 2) < 0 ? -1 : size;
}

/* Never returns. */
void stacked_hang(int in_mpi)
{
    char byte;
    if (in_mpi)
        MPI_Recv(&byte, 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pause();
}
