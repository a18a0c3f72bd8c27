/* Calls the functions that join processes, on two ranks. Not every library can carry them out, so
 * they may fail, and the ledger says which did. Each child gets one message, of 12 or 20 bytes. */
#include <arpa/inet.h>
#include <sys/socket.h>

#include "mpi_ledger.h"

#define NO_INFO MPI_INFO_NULL
#define TRY(name, ...) (ledger_add("MPI_" #name, 0, 0, MPI_##name(__VA_ARGS__)) == MPI_SUCCESS)

static int values[5];

static void greet(MPI_Comm child, int count)
{
    if (rank == 0)
        CALL(Send, 4 * count, 0, values, count, MPI_INT, 0, 0, child);
    CALL(Comm_disconnect, 0, 0, &child);
}

static void spawn(char *program)
{
    MPI_Comm child;
    if (TRY(Comm_spawn, program, MPI_ARGV_NULL, 1, NO_INFO, 0, WORLD, &child, MPI_ERRCODES_IGNORE))
        greet(child, 3);
    if (TRY(Comm_spawn_multiple, 1, &program, MPI_ARGVS_NULL, (int[]){1}, (MPI_Info[]){NO_INFO}, 0,
            WORLD, &child, MPI_ERRCODES_IGNORE))
        greet(child, 5);
}

#ifdef OPEN_MPI
static void meet_at_port(void)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm pair;
    if (rank == 0)
        MPI_Open_port(NO_INFO, port);
    CALL(Bcast, rank ? 0 : sizeof port, rank ? sizeof port : 0, port, sizeof port, MPI_CHAR, 0,
         WORLD);
    if (rank ? TRY(Comm_connect, port, NO_INFO, 0, MPI_COMM_SELF, &pair)
             : TRY(Comm_accept, port, NO_INFO, 0, MPI_COMM_SELF, &pair))
        CALL(Comm_disconnect, 0, 0, &pair);
}

static void meet_on_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int end = socket(AF_INET, SOCK_STREAM, 0);
    if (rank == 0)
        require(!bind(end, generic, size) && !listen(end, 1) && !getsockname(end, generic, &size),
                "listening");
    CALL(Bcast, rank ? 0 : size, rank ? size : 0, &address, size, MPI_BYTE, 0, WORLD);
    if (rank == 0)
        end = accept(end, NULL, NULL);
    require(rank ? !connect(end, generic, size) : end >= 0, "connecting");
    MPI_Comm pair;
    if (TRY(Comm_join, end, &pair) && pair != MPI_COMM_NULL)
        CALL(Comm_disconnect, 0, 0, &pair);
}

static void meet(void)
{
    meet_at_port();
    meet_on_loopback();
}
#else
/* In some builds of MPICH one side fails and the other waits for ever, so both are made to fail. */
static void meet(void)
{
    MPI_Comm pair;
    FAILING(Comm_accept, "", NO_INFO, 0, MPI_COMM_NULL, &pair);
    FAILING(Comm_connect, "", NO_INFO, 0, MPI_COMM_NULL, &pair);
    FAILING(Comm_join, -1, &pair);
}
#endif

int main(int argc, char **argv)
{
    ledger_open(&argc, &argv);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        MPI_Recv(values, 5, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&parent);
        return MPI_Finalize();
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    spawn(argv[0]);
    meet();
    return ledger_close();
}
