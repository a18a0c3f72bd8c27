/* Bringing a node's part into its launch's log, with work that is linear in the nodes.
 *
 * A small launch's part is merged at once. That of a large one waits in the launch's folder, and
 * the node that hands in the last part merges them all. In case some node never does, each leaves a
 * link to that folder in its spool folder, by which any later recovery finishes the log. */
#ifndef TT_JOIN_H
#define TT_JOIN_H

#include "runtime/common/recovery/options.h"

#define TT_WAITING_SUFFIX ".waiting"

struct tt_arrival {
    struct tt_node_part *part; /* not empty */
    const char *entry;         /* the node's in the roster; or empty */
    bool adds_nothing;         /* the log has all that the node did, so the part only names it */
    int spool;                 /* the node's spool folder, or -1 */
};

/* Reports what became of the part unless it fails, and returns whether it is safe. */
bool tt_join(const struct tt_recovery *recovery, const struct tt_arrival *arrival,
             struct telltale_error *error);
/* Merges the parts that wait in a launch's folder, if the recovery hurries or no node has come for
 * a minute. Returns whether none is left. */
bool tt_join_waiting(const struct tt_recovery *recovery, const char *launch_folder);

#endif
