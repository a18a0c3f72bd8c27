/* Calls every function of windows and communicators but those of spawning, on two ranks. */
#include "mpi_ledger.h"

#define INT MPI_INT
#define NO_INFO MPI_INFO_NULL

static int out[64], in[64];
static MPI_Request request;
static MPI_Group everyone, other;

static void wait_for_request(void)
{
    CALL(Wait, 0, 0, &request, MPI_STATUS_IGNORE);
}

static void transfers(MPI_Win window)
{
    SIZED(Put, 4, 0, out, 1, INT, peer, 0, 1, INT, window);
    SIZED(Put, 0, 0, out, 1, INT, MPI_PROC_NULL, 0, 1, INT, window);
    SIZED(Get, 0, 8, in, 2, INT, peer, 8, 2, INT, window);
    SIZED(Get, 0, 0, in, 2, INT, MPI_PROC_NULL, 8, 2, INT, window);
    SIZED(Accumulate, 12, 0, out, 3, INT, peer, 16, 3, INT, MPI_SUM, window);
    SIZED(Get_accumulate, 16, 16, out, 4, INT, in + 8, 4, INT, peer, 16, 4, INT, MPI_SUM, window);
    SIZED(Get_accumulate, 0, 20, NULL, 5, INT, in + 16, 5, INT, peer, 16, 5, INT, MPI_NO_OP,
          window);
    CALL(Fetch_and_op, 4, 4, out, in + 24, INT, peer, 16, MPI_SUM, window);
    CALL(Fetch_and_op, 0, 4, NULL, in + 25, INT, peer, 16, MPI_NO_OP, window);
    CALL(Compare_and_swap, 8, 4, out, out + 1, in + 26, INT, peer, 32, window);
}

static void passive_target(MPI_Win window)
{
    CALL(Win_lock, 0, 0, MPI_LOCK_SHARED, peer, 0, window);
    SIZED(Rput, 20, 0, out, 5, INT, peer, 0, 5, INT, window, &request);
    wait_for_request();
    CALL(Win_flush, 0, 0, peer, window);
    SIZED(Rget, 0, 24, in, 6, INT, peer, 8, 6, INT, window, &request);
    wait_for_request();
    CALL(Win_flush_local, 0, 0, peer, window);
    CALL(Win_unlock, 0, 0, peer, window);

    CALL(Win_lock_all, 0, 0, 0, window);
    SIZED(Raccumulate, 28, 0, out, 7, INT, peer, 16, 7, INT, MPI_SUM, window, &request);
    wait_for_request();
    SIZED(Rget_accumulate, 32, 32, out, 8, INT, in, 8, INT, peer, 16, 8, INT, MPI_SUM, window,
          &request);
    wait_for_request();
    CALL(Win_flush_all, 0, 0, window);
    CALL(Win_flush_local_all, 0, 0, window);
    CALL(Win_sync, 0, 0, window);
    CALL(Win_unlock_all, 0, 0, window);
    CALL(Barrier, 0, 0, WORLD);
}

static void active_target(MPI_Win window)
{
    CALL(Win_fence, 0, 0, 0, window);
    transfers(window);
    CALL(Win_fence, 0, 0, MPI_MODE_NOSUCCEED, window);
    for (int polling = 0; polling < 2; polling++) {
        CALL(Win_post, 0, 0, other, 0, window);
        CALL(Win_start, 0, 0, other, 0, window);
        CALL(Win_complete, 0, 0, window);
        if (!polling)
            CALL(Win_wait, 0, 0, window);
        for (int done = !polling; !done;)
            CALL(Win_test, 0, 0, window, &done);
    }
}

static void windows(MPI_Info info)
{
    static int memory[64];
    MPI_Win window;
    void *base;
    SIZED(Win_allocate, 0, 0, sizeof memory, 4, NO_INFO, WORLD, &base, &window);
    CALL(Win_set_info, 0, 0, window, info);
    active_target(window);
    passive_target(window);
    CALL(Win_free, 0, 0, &window);
    SIZED(Win_create, 0, 0, memory, sizeof memory, 4, NO_INFO, WORLD, &window);
    CALL(Win_free, 0, 0, &window);
    SIZED(Win_allocate_shared, 0, 0, 64, 4, NO_INFO, WORLD, &base, &window);
    CALL(Win_free, 0, 0, &window);
    CALL(Win_create_dynamic, 0, 0, NO_INFO, WORLD, &window);
    CALL(Win_attach, 0, 0, window, memory, sizeof memory);
    CALL(Win_detach, 0, 0, window, memory);
    CALL(Win_free, 0, 0, &window);
}

static void communicators(MPI_Info info)
{
    MPI_Comm made[16], *next = made;
    CALL(Comm_create, 0, 0, WORLD, everyone, next++);
    CALL(Comm_create_group, 0, 0, WORLD, everyone, 0, next++);
    CALL(Comm_dup, 0, 0, WORLD, next++);
    CALL(Comm_dup_with_info, 0, 0, WORLD, info, next++);
    CALL(Comm_idup, 0, 0, WORLD, next++, &request);
    wait_for_request();
    CALL(Comm_split, 0, 0, WORLD, 0, peer, next++);
    CALL(Comm_split_type, 0, 0, WORLD, MPI_COMM_TYPE_SHARED, 0, NO_INFO, next++);
    CALL(Comm_set_info, 0, 0, made[0], info);
    CALL(Intercomm_create, 0, 0, MPI_COMM_SELF, 0, WORLD, peer, 0, next);
    CALL(Intercomm_merge, 0, 0, next[0], rank, next + 1);
    next += 2;
    CALL(Cart_create, 0, 0, WORLD, 2, (int[]){2, 1}, (int[]){0, 0}, 0, next);
    CALL(Cart_sub, 0, 0, next[0], (int[]){1, 0}, next + 1);
    next += 2;
#ifdef HAVE_MPI_4
    MPI_Group self;
    MPI_Group_incl(everyone, 1, &rank, &self);
    CALL(Comm_idup_with_info, 0, 0, WORLD, info, next++, &request);
    wait_for_request();
    CALL(Comm_create_from_group, 0, 0, everyone, "all", NO_INFO, MPI_ERRORS_ARE_FATAL, next++);
    CALL(Intercomm_create_from_groups, 0, 0, self, 0, other, 0, "both", NO_INFO,
         MPI_ERRORS_ARE_FATAL, next++);
#endif
    while (--next > made)
        CALL(Comm_free, 0, 0, next);
    CALL(Comm_disconnect, 0, 0, made);
}

int main(int argc, char **argv)
{
    ledger_open(&argc, &argv);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 1, &peer, &other);
    windows(info);
    communicators(info);
    CALL(Pcontrol, 0, 0, 1, "a region");
    return ledger_close();
}
