/* Finding out, with no MPI message, whether every rank will come to the collective write.
 *
 * A message to a rank without Telltale would never be received, and could be taken for the
 * application's. So the ranks are counted just after MPI_Init: on a node by their spool files, and
 * across nodes in the log's folder. If all are there, one that is late is simply waited for. */
#ifndef TT_ROLL_CALL_H
#define TT_ROLL_CALL_H

#include <stdbool.h>

enum tt_presence {
    TT_SOME_ABSENT,
    TT_ALL_PRESENT, /* and any that fails will withdraw, so waits need no time limit */
    TT_PRESUMED,    /* it could not be found out */
};

/* Before and after MPI_Init. The second returns whether this rank acts for its node.
 * `usual_log_dir` is where the log would go without this process's environment, or NULL. */
void tt_roll_call_prepare(void);
bool tt_roll_call_begin(bool has_launcher, const char *usual_log_dir);
/* Waits for the verdict if the run is only seconds old. */
enum tt_presence tt_roll_call_result(void);

/* Tells the others that this rank will not take its next step. */
void tt_roll_call_withdraw(void);
/* Whether any rank has withdrawn. Call it often while waiting; other nodes are checked only once in
 * TELLTALE_SHUTDOWN_WAIT seconds. */
bool tt_roll_call_is_withdrawn(double waited);

/* Whether all ranks have their files in this process's spool folder. */
bool tt_roll_call_is_local(void);
/* This process's own entry in the roster, which only one without a spool file has; or NULL. */
const char *tt_roll_call_own_entry(void);

#endif
