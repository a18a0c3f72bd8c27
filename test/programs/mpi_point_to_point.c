/* Calls every point-to-point and request function, on two ranks. Rank 0 sends doubles and rank 1
 * ints, always into larger buffers, so that a mix-up of sides or sizes shows. */
#include "mpi_ledger.h"

enum { ROOM = 100 };
static double out[ROOM], in[4][ROOM];
static MPI_Datatype mine, theirs;
static int my_size, their_size;
static MPI_Request requests[4];

/* The arguments of a call, after the bytes that it will have moved. */
#define SENDS(count) (count) * my_size, 0, out, count, mine, peer, 0, WORLD
#define GETS(count, slot) 0, (count)*their_size, in[slot], ROOM, theirs, peer, 0, WORLD

static void post(int count, int slot)
{
    SIZED(Irecv, GETS(count, slot), &requests[slot]);
}

static void post_and_meet(int count)
{
    post(count, 0);
    CALL(Barrier, 0, 0, WORLD);
}

static void wait_for(int count)
{
    CALL(Waitall, 0, 0, count, requests, MPI_STATUSES_IGNORE);
}

#define SEND_MODE(blocking, nonblocking, count)                 \
    post_and_meet(count);                                       \
    SIZED(blocking, SENDS(count));                              \
    wait_for(1);                                                \
    post_and_meet(count + 1);                                   \
    SIZED(nonblocking, SENDS(count + 1), &requests[1]);         \
    wait_for(2);                                                \
    SIZED(blocking##_init, 2 * SENDS(count + 2), &requests[1]); \
    for (int round = 0; round < 2; round++) {                   \
        post_and_meet(count + 2);                               \
        CALL(Start, 0, 0, &requests[1]);                        \
        wait_for(2);                                            \
    }                                                           \
    CALL(Request_free, 0, 0, &requests[1])

static char attached[16384];

static void send_modes(void)
{
    MPI_Buffer_attach(attached, sizeof attached);
    SEND_MODE(Send, Isend, 1);
    SEND_MODE(Bsend, Ibsend, 4);
    SEND_MODE(Rsend, Irsend, 7);
    SEND_MODE(Ssend, Issend, 10);
    void *address;
    count_t size;
#ifdef HAVE_MPI_4_1
    CALL(Buffer_flush, 0, 0);
    CALL(Buffer_iflush, 0, 0, requests);
    wait_for(1);
#endif
    SIZED(Buffer_detach, 0, 0, &address, &size);
}

static void own_buffers(void)
{
#ifdef HAVE_MPI_4_1
    void *address;
    count_t size;
    MPI_Comm_attach_buffer(WORLD, attached, sizeof attached);
    CALL(Comm_flush_buffer, 0, 0, WORLD);
    CALL(Comm_iflush_buffer, 0, 0, WORLD, requests);
    wait_for(1);
    SIZED(Comm_detach_buffer, 0, 0, WORLD, &address, &size);
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_attach_buffer(session, attached, sizeof attached);
    CALL(Session_flush_buffer, 0, 0, session);
    CALL(Session_iflush_buffer, 0, 0, session, requests);
    wait_for(1);
    SIZED(Session_detach_buffer, 0, 0, session, &address, &size);
    MPI_Session_finalize(&session);
#endif
}

static void probes(void)
{
    int flag = 0;
    MPI_Message message;
    for (int i = 0; i < 3; i++)
        SIZED(Isend, SENDS(3 + i), &requests[i]);
    while (!flag)
        CALL(Iprobe, 0, 0, peer, 0, WORLD, &flag, MPI_STATUS_IGNORE);
    CALL(Probe, 0, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
    SIZED(Recv, GETS(3, 0), MPI_STATUS_IGNORE);
    CALL(Mprobe, 0, 0, peer, 0, WORLD, &message, MPI_STATUS_IGNORE);
    SIZED(Mrecv, 0, 4 * their_size, in, ROOM, theirs, &message, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;)
        CALL(Improbe, 0, 0, peer, 0, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    SIZED(Imrecv, 0, 5 * their_size, in, ROOM, theirs, &message, &requests[3]);
    wait_for(4);
}

static void exchanges(void)
{
    SIZED(Sendrecv, 6 * my_size, 6 * their_size, out, 6, mine, peer, 0, in, ROOM, theirs, peer, 0,
          WORLD, MPI_STATUS_IGNORE);
    SIZED(Sendrecv_replace, 28, 28, in, 7, MPI_INT, peer, 0, peer, 0, WORLD, MPI_STATUS_IGNORE);
#ifdef HAVE_MPI_4
    SIZED(Isendrecv, 8 * my_size, 8 * their_size, out, 8, mine, peer, 0, in, 8, theirs, peer, 0,
          WORLD, requests);
    wait_for(1);
    SIZED(Isendrecv_replace, 36, 36, in, 9, MPI_INT, peer, 0, peer, 0, WORLD, requests);
    wait_for(1);
#endif
}

static void persistent_pair(void)
{
    SIZED(Recv_init, GETS(3 * 5, 0), &requests[0]);
    SIZED(Send_init, 3 * SENDS(5), &requests[1]);
    for (int round = 0; round < 3; round++) {
        CALL(Startall, 0, 0, 2, requests);
        wait_for(2);
        wait_for(2); /* inactive requests add nothing */
    }
    CALL(Request_free, 0, 0, &requests[0]);
    CALL(Request_free, 0, 0, &requests[1]);
}

static void partitioned(void)
{
#ifdef HAVE_MPI_4
    if (rank == 0)
        CALL(Psend_init, 2 * 4 * 3 * 8, 0, out, 4, 3, MPI_DOUBLE, 1, 0, WORLD, MPI_INFO_NULL,
             requests);
    else
        CALL(Precv_init, 0, 2 * 4 * 3 * 8, in, 4, 3, MPI_DOUBLE, 0, 0, WORLD, MPI_INFO_NULL,
             requests);
    for (int round = 0; round < 2; round++) {
        CALL(Start, 0, 0, requests);
        if (rank == 0) {
            CALL(Pready, 0, 0, 0, requests[0]);
            CALL(Pready_range, 0, 0, 1, 2, requests[0]);
            CALL(Pready_list, 0, 0, 1, (int[]){3}, requests[0]);
        }
        for (int flag = rank == 0; !flag;)
            CALL(Parrived, 0, 0, requests[0], 0, &flag);
        wait_for(1);
    }
    CALL(Request_free, 0, 0, requests);
#endif
}

/* Receives of different sizes in slots 1 and 2, after a null request. */
static void post_two(void)
{
    requests[0] = MPI_REQUEST_NULL;
    post(2, 1);
    post(9, 2);
    SIZED(Send, SENDS(2));
    SIZED(Send, SENDS(9));
}

#define UNTIL(condition, ...)                     \
    post_two();                                   \
    for (flag = index = count = 0; !(condition);) \
    __VA_ARGS__

/* Each way to complete a receive, with the application's statuses or with none. */
static void completions(MPI_Status *statuses)
{
    int flag, index, count, indices[3];
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
    post_two();
    for (int i = 0; i < 3; i++)
        CALL(Wait, 0, 0, &requests[i], status);
    post_two();
    for (int i = 0; i < 3; i++)
        for (flag = 0; !flag;)
            CALL(Test, 0, 0, &requests[i], &flag, status);
    post_two();
    CALL(Waitall, 0, 0, 3, requests, statuses);
    UNTIL(index == MPI_UNDEFINED, CALL(Waitany, 0, 0, 3, requests, &index, status));
    UNTIL(flag && index == MPI_UNDEFINED, CALL(Testany, 0, 0, 3, requests, &index, &flag, status));
    UNTIL(flag, CALL(Testall, 0, 0, 3, requests, &flag, statuses));
    UNTIL(count == MPI_UNDEFINED, CALL(Waitsome, 0, 0, 3, requests, &count, indices, statuses));
    UNTIL(count == MPI_UNDEFINED, CALL(Testsome, 0, 0, 3, requests, &count, indices, statuses));

    /* Seen complete, then freed or waited for: either way it counts once. */
    UNTIL(flag, CALL(Request_get_status, 0, 0, requests[2], &flag, status));
    CALL(Request_free, 0, 0, &requests[2]);
    for (flag = 0; !flag;)
        CALL(Request_get_status, 0, 0, requests[1], &flag, status);
    wait_for(3);
#ifdef HAVE_MPI_4_1
    UNTIL(flag, CALL(Request_get_status_any, 0, 0, 3, requests, &index, &flag, status));
    wait_for(3);
    UNTIL(flag, CALL(Request_get_status_all, 0, 0, 3, requests, &flag, statuses));
    wait_for(3);
    UNTIL(count, CALL(Request_get_status_some, 0, 0, 3, requests, &count, indices, statuses));
    wait_for(3);
#endif
}

static int query(void *state, MPI_Status *status)
{
    MPI_Status_set_elements(status, MPI_BYTE, 77);
    MPI_Status_set_cancelled(status, 0);
    return state ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int release(void *state)
{
    return state ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    return complete ? release(state) : MPI_SUCCESS;
}

static void nothing_moves(void)
{
    post(0, 0);
    CALL(Cancel, 0, 0, requests);
    wait_for(1);
    CALL(Grequest_start, 0, 0, query, release, cancel, NULL, requests);
    MPI_Grequest_complete(requests[0]);
    wait_for(1);
    CALL(Barrier, 0, 0, WORLD);
}

int main(int argc, char **argv)
{
    ledger_open(&argc, &argv);
    mine = rank ? MPI_INT : MPI_DOUBLE;
    theirs = rank ? MPI_DOUBLE : MPI_INT;
    my_size = rank ? 4 : 8;
    their_size = rank ? 8 : 4;
    send_modes();
    probes();
    exchanges();
    persistent_pair();
    partitioned();
    completions(MPI_STATUSES_IGNORE);
    completions((MPI_Status[3]){0});
    nothing_moves();
    own_buffers();
    return ledger_close();
}
