/* The two ways in which the groups' first ranks put their parts in one file. */
#ifndef TT_WRITERS_H
#define TT_WRITERS_H

#include <telltale/log.h>

#include "runtime/mpi/shutdown_comm.h"

struct tt_extent {
    const char *path; /* of a file that exists */
    const uint8_t *bytes;
    size_t size;
    uint64_t offset;
    bool lacks_locks; /* the file system, as this node sees it */
};

/* One collective write, by every `group_size`th rank. All ranks call it. */
bool tt_write_by_mpiio(struct tt_comm *comm, int group_size, const struct tt_extent *part,
                       struct telltale_error *error);
bool tt_write_plainly(const struct tt_extent *part, struct telltale_error *error);
/* Whether the file holds the part. */
bool tt_check_extent(const struct tt_extent *part, struct telltale_error *error);

#endif
