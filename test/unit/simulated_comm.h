/* Stands in for MPI under the runtime's reduction: each rank is a coroutine of this process. */
#ifndef TT_SIMULATED_COMM_H
#define TT_SIMULATED_COMM_H

#include "runtime/mpi/shutdown_comm.h"

struct load {
    int64_t messages, bytes; /* sent and received */
    int64_t memory;          /* at its peak */
    int64_t nanoseconds;     /* of processor time */
};

/* Runs `main` once for each rank, and returns the greatest of each figure. Ends the program if
 * they deadlock. */
struct load simulate_comm(int size, void (*main)(struct tt_comm *comm));
/* For an allocator: the running rank, if any, has taken or given back so many bytes. */
void simulate_memory(int64_t change);

#endif
