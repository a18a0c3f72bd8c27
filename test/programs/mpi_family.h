/* Calls a collective in its blocking, nonblocking and persistent forms. The last is started twice.
 * `call` is CALL or SIZED. */
#ifndef MPI_FAMILY_H
#define MPI_FAMILY_H

#include "mpi_ledger.h"

static MPI_Request request;

static inline void start_twice(void)
{
    for (int round = 0; round < 2; round++) {
        CALL(Start, 0, 0, &request);
        CALL(Wait, 0, 0, &request, MPI_STATUS_IGNORE);
    }
    CALL(Request_free, 0, 0, &request);
}

#ifdef HAVE_MPI_4
#define PERSISTENT(call, name, ...) (call(name##_init, __VA_ARGS__), start_twice())
#elif defined(OPEN_MPI)
#include <mpi-ext.h>
#define PERSISTENT(call, name, ...) (CALL_AS(MPIX_##name##_init, __VA_ARGS__), start_twice())
#else
#define PERSISTENT(...) (void)0
#endif

#define FAMILY_OF(call, name, nonblocking, sent, received, ...) \
    (call(name, sent, received, __VA_ARGS__),                   \
     call(nonblocking, sent, received, __VA_ARGS__, &request),  \
     CALL(Wait, 0, 0, &request, MPI_STATUS_IGNORE),             \
     PERSISTENT(call, name, 2 * (sent), 2 * (received), __VA_ARGS__, MPI_INFO_NULL, &request))
#define FAMILY(...) FAMILY_OF(SIZED, __VA_ARGS__)

#endif
