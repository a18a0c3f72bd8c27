/* Messages between the ranks of an ingest. This is the only part of the tools that needs MPI, so it
 * is a shared object of its own, which is loaded only under a launcher. */
#ifndef TT_MPI_TRANSPORT_H
#define TT_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

/* One thread at a time may call these. Any failure after `start` ends the whole job. */
struct tt_mpi_transport {
    bool (*start)(int *rank, int *ranks);
    void (*send)(int rank, const void *bytes, size_t size);
    /* Whether a message has arrived, and from whom. */
    bool (*probe)(int *rank, size_t *size);
    void (*receive)(int rank, void *bytes, size_t size);
    void (*finish)(void);
    void (*abort)(void);
};

#define TT_MPI_TRANSPORT_FILE "ingest-mpi.so"
#define TT_MPI_TRANSPORT_SYMBOL "telltale_ingest_transport"

#endif
