/* Lets a Python program start and stop whichever MPI library this is built for. */
#include <mpi.h>
#include <stddef.h>

int start(void)
{
    return MPI_Init(NULL, NULL);
}

int stop(void)
{
    return MPI_Finalize();
}
