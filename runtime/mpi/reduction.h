/* The reduction at shutdown, over a binomial tree: no rank talks to more than log2(ranks) others.
 */
#ifndef TT_REDUCTION_H
#define TT_REDUCTION_H

#include "runtime/common/format/codec.h"
#include "runtime/common/format/set.h"
#include "runtime/mpi/shutdown_comm.h"

/* Returns the digest on rank 0, and NULL elsewhere or on failure. Shared records leave each rank's
 * `records`, and come merged to rank 0's. */
struct tt_set *tt_reduce(struct tt_comm *comm, struct tt_set *records);

/* Copies rank 0's buffer into the other ranks' empty ones. */
void tt_broadcast(struct tt_comm *comm, struct tt_buffer *message);

/* The ranks per writing group: a power of two up to `limit`, for a run whose ranks hold that many
 * bytes on average. */
int tt_group_size(int ranks, int64_t limit, size_t mean_memory);
/* Gives each group's first rank the blocks of the group's records, and destroys `records`. */
void tt_gather_group(struct tt_comm *comm, struct tt_set *records, int group_size,
                     enum tt_codec codec, struct tt_buffer *body);

#endif
