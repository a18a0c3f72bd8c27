/* Each rank sends to the next and to the one before it, by many ways, on three or more ranks.
 * Every way has its own power of two as its size, so a wrong sum shows which one went astray. */
#include <mpi.h>
#include <string.h>

static char out[4096], in[4096];
static int rank, ranks, next, previous;

static void exchange(int size, int destination, int source, MPI_Comm comm)
{
    MPI_Sendrecv(out, size, MPI_BYTE, destination, 0, in, sizeof in, MPI_BYTE, source, 0, comm,
                 MPI_STATUS_IGNORE);
}

static MPI_Comm reorder(int key)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, key, &comm);
    return comm;
}

/* Two communicators in turn, which are apt to get one handle. "The next" differs between them. */
static void reversed_then_straight(void)
{
    int own = ranks - 1 - rank;
    MPI_Comm comm = reorder(own);
    exchange(2, (own + 1) % ranks, MPI_ANY_SOURCE, comm); /* to `previous` */
    exchange(4, (own + ranks - 1) % ranks, MPI_ANY_SOURCE, comm);
    MPI_Comm_free(&comm);
    comm = reorder(rank);
    exchange(8, next, previous, comm);
    MPI_Comm_free(&comm);
}

static int free_inner(MPI_Comm outer, int key, void *inner, void *unused)
{
    return (void)outer, (void)key, (void)unused, MPI_Comm_free(inner);
}

/* A library keeps a communicator as an attribute of its user's, and frees it within that one's
 * MPI_Comm_free. The next two are apt to get both handles. */
static void freed_by_a_callback(void)
{
    int key;
    MPI_Comm outer = reorder(rank), inner = reorder(-rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
    MPI_Comm_set_attr(outer, key, &inner);
    if (rank == 1)
        MPI_Send(out, 1, MPI_BYTE, 0, 0, inner); /* to the last rank */
    else if (rank == ranks - 1)
        MPI_Recv(in, 1, MPI_BYTE, MPI_ANY_SOURCE, 0, inner, MPI_STATUS_IGNORE);
    MPI_Comm_free(&outer);
    for (int size = 2; size <= 4; size *= 2) {
        MPI_Comm comm = reorder(rank);
        if (rank == 1)
            MPI_Send(out, size, MPI_BYTE, 0, 0, comm);
        else if (rank == 0)
            MPI_Recv(in, size, MPI_BYTE, 1, 0, comm, MPI_STATUS_IGNORE);
    }
}

/* Two starts, after the communicator has been freed. The other request is never started. */
static void persistent(void)
{
    MPI_Comm comm = reorder(-rank);
    MPI_Request requests[2], idle;
    MPI_Recv_init(in, 16, MPI_BYTE, ranks - 1 - previous, 0, comm, &requests[0]);
    MPI_Send_init(out, 16, MPI_BYTE, ranks - 1 - next, 0, comm, &requests[1]);
    MPI_Send_init(out, 16, MPI_BYTE, ranks - 1 - previous, 0, comm, &idle);
    MPI_Comm_free(&comm);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    MPI_Start(&requests[0]);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Request_free(&idle);
}

static void one_sided(void)
{
    MPI_Comm comm = reorder(-rank);
    MPI_Win window;
    char *memory;
    MPI_Win_allocate(1024, 1, MPI_INFO_NULL, comm, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 64, MPI_BYTE, ranks - 1 - next, 0, 64, MPI_BYTE, window);
    MPI_Get(in, 128, MPI_BYTE, ranks - 1 - previous, 512, 128, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&comm);
}

/* Rank 0 alone against the others. It sends to the last of them. */
static void between_groups(void)
{
    MPI_Comm side, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank ? 0 : 1, 7, &bridge);
    if (rank == 0)
        MPI_Send(out, 256, MPI_BYTE, ranks - 2, 0, bridge);
    else if (rank == ranks - 1)
        MPI_Recv(in, 256, MPI_BYTE, 0, 0, bridge, MPI_STATUS_IGNORE);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&side);
}

static void no_messages(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Send(out, 512, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Send(out, 512, MPI_BYTE, ranks, 0, MPI_COMM_WORLD);
    MPI_Send(out, -1, MPI_BYTE, next, 0, MPI_COMM_WORLD);
    MPI_Bcast(out, 512, MPI_BYTE, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    if (argc > 1 && strcmp(argv[1], "ring") == 0) {
        exchange(1000 * (rank + 1), next, previous, MPI_COMM_WORLD);
    } else if (argc > 1 && strcmp(argv[1], "callback") == 0) {
        freed_by_a_callback();
    } else {
        exchange(1, next, previous, MPI_COMM_WORLD);
        exchange(0, next, previous, MPI_COMM_WORLD);
        reversed_then_straight();
        persistent();
        one_sided();
        between_groups();
        no_messages();
    }
    MPI_Finalize();
    return 0;
}
