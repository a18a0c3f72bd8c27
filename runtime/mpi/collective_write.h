/* The log that all ranks write together. Every rank takes the same steps, whatever its settings or
 * failures, and follows rank 0's settings. */
#ifndef TT_COLLECTIVE_WRITE_H
#define TT_COLLECTIVE_WRITE_H

#include "runtime/common/format/log_path.h"
#include "runtime/common/format/set.h"
#include "runtime/mpi/shutdown_comm.h"

struct tt_log_write {
    int64_t began;               /* the tick from which Telltale's own time counts */
    struct tt_log_path log_path; /* rank 0's */
    struct telltale_error error;
    bool folder_hangs;
};

/* Destroys the records, which may be NULL. Returns whether the log is known to be in place. */
bool tt_collective_write(struct tt_log_write *writing, struct tt_comm *comm,
                         struct tt_set *records);

#endif
