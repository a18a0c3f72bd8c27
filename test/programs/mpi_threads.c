/* Threads that make and end requests at once, on one rank, so that handles pass quickly between
 * requests of different kinds and threads. The last requests are ended by the main thread. */
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>

enum { THREADS = 4, ROUNDS = 5000 };
static int out[THREADS], in[THREADS][THREADS];
static MPI_Comm comms[THREADS];
static MPI_Request left_over[THREADS];

/* Thread n exchanges n + 1 ints with itself. */
static void *exchange(void *argument)
{
    int n = (int)(intptr_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[3];
        MPI_Irecv(in[n], THREADS, MPI_INT, 0, 0, comms[n], &requests[0]);
        MPI_Issend(out, n + 1, MPI_INT, 0, 0, comms[n], &requests[1]);
        MPI_Ibarrier(comms[n], &requests[2]);
        if (n % 2)
            MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        for (int done = n % 2; !done;)
            MPI_Testall(3, requests, &done, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(in[n], THREADS, MPI_INT, 0, 0, comms[n], &left_over[n]);
    MPI_Send(out, n + 1, MPI_INT, 0, 0, comms[n]);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 1);
    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[n]);
    for (intptr_t n = 0; n < THREADS; n++)
        pthread_create(&threads[n], NULL, exchange, (void *)n);
    for (int n = 0; n < THREADS; n++)
        pthread_join(threads[n], NULL);
    MPI_Waitall(THREADS, left_over, MPI_STATUSES_IGNORE);
    return MPI_Finalize();
}
