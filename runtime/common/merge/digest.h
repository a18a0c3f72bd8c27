/* The reduction of many processes' records to a digest and to shared records, in two rounds.
 *
 * The first round makes a selection: the names that every process holds, and the heaviest ones. The
 * second totals exactly the selected names. Each round's result for one set of records can be
 * folded into another's, in order of rank, so the work can be spread over a tree. */
#ifndef TT_DIGEST_H
#define TT_DIGEST_H

#include "runtime/common/merge/name_selection.h"

/* The second round's result: digest tables, tables of the whole run, and shared records. What it
 * takes over is removed from `records`. Where a record is already merged over ranks, as in another
 * tool's log, the spread of the totals that it enters is unavailable. */
struct tt_set *tt_summary_create(struct tt_set *records, const struct tt_name_selection *selection);
/* The same, into the summary of earlier processes. Records that are already merged come last. */
void tt_summary_add(struct tt_set *summary, struct tt_set *records,
                    const struct tt_name_selection *selection);
/* Folds in the summary of later processes, as tt_put_set wrote it. */
void tt_summary_fold(struct tt_set *summary, const struct tt_buffer *message);
/* Turns the whole run's summary into its digest, and moves the shared records to `records`. */
void tt_summary_finish(struct tt_set *summary, struct tt_set *records);
/* Sets RUN_HOSTS and RUN_RANKS_PER_NODE from the digest of the processes, as the finish does. */
void tt_digest_count_hosts(struct tt_set *summary);

/* All of the above in one process. `sharers` is the number of processes that must hold a name
 * for its records to be merged, or 0. Returns the digest, or NULL if memory ran out. */
struct tt_set *tt_digest_create(struct tt_set *records, uint32_t sharers);

#endif
