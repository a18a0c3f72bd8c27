#include "logutils/catalog/mpi_transport.h"

#include <limits.h>
#include <mpi.h>
#include <unistd.h>

#include <telltale/counters.h>

enum { TAG = 1, PAUSE_MICROSECONDS = 50 };

static bool start(int *rank, int *ranks)
{
    int level;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS)
        return false;
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
    return level >= MPI_THREAD_SERIALIZED;
}

static void abort_job(void)
{
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* MPI's own waiting spins, which would take cores from the ranks that have work. */
static void await(MPI_Request *request)
{
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        usleep(PAUSE_MICROSECONDS);
}

static void send_to(int rank, const void *bytes, size_t size)
{
    MPI_Request request;
    if (size > INT_MAX)
        abort_job();
    MPI_Isend(bytes, (int)size, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &request);
    await(&request);
}

static bool probe(int *rank, size_t *size)
{
    MPI_Status status;
    int arrived, count;
    MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &arrived, &status);
    if (!arrived)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &count);
    *rank = status.MPI_SOURCE;
    *size = (size_t)count;
    return true;
}

static void receive_from(int rank, void *bytes, size_t size)
{
    MPI_Request request;
    MPI_Irecv(bytes, (int)size, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &request);
    await(&request);
}

static void finish(void)
{
    MPI_Finalize();
}

TELLTALE_PUBLIC const struct tt_mpi_transport telltale_ingest_transport = {
    .start = start,
    .send = send_to,
    .probe = probe,
    .receive = receive_from,
    .finish = finish,
    .abort = abort_job,
};
