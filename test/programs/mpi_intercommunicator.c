/* Collectives between a group of two ranks (0 and 1) and a group of one (2). */
#include "mpi_ledger.h"

#define INT MPI_INT
#define BY_RANK(first, second, third) (rank == 0 ? (first) : rank == 1 ? (second) : (third))

static int out[100], in[100];

int main(int argc, char **argv)
{
    ledger_open(&argc, &argv);
    MPI_Comm group, inter;
    CALL(Comm_split, 0, 0, WORLD, rank / 2, rank, &group);
    CALL(Intercomm_create, 0, 0, group, 0, WORLD, BY_RANK(2, 2, 0), 0, &inter);

    /* Both roots are rank 0 of their groups, and so is a member of the other group. */
    int root = BY_RANK(MPI_ROOT, MPI_PROC_NULL, 0);
    CALL(Bcast, BY_RANK(12, 0, 0), BY_RANK(0, 0, 12), in, 3, INT, root, inter);
    CALL(Reduce, BY_RANK(0, 0, 20), BY_RANK(20, 0, 0), out, in, 5, INT, MPI_SUM, root, inter);
    CALL(Gather, BY_RANK(0, 0, 8), BY_RANK(8, 0, 0), out, 2, INT, in, 2, INT, root, inter);
    root = BY_RANK(0, 0, MPI_ROOT);
    CALL(Scatter, BY_RANK(0, 0, 24), BY_RANK(12, 12, 0), out, 3, INT, in, 3, INT, root, inter);
    CALL(Gatherv, BY_RANK(4, 8, 0), BY_RANK(0, 0, 12), out, rank + 1, INT, in, (int[]){1, 2},
         (int[]){0, 1}, INT, root, inter);

    CALL(Allreduce, 28, 28, out, in, 7, INT, MPI_SUM, inter);
    CALL(Allgather, 12, BY_RANK(12, 12, 24), out, 3, INT, in, 3, INT, inter);
    CALL(Alltoall, BY_RANK(20, 20, 40), BY_RANK(20, 20, 40), out, 5, INT, in, 5, INT, inter);
    CALL(Reduce_scatter_block, 24, BY_RANK(12, 12, 24), out, in, BY_RANK(3, 3, 6), INT, MPI_SUM,
         inter);
    return ledger_close();
}
