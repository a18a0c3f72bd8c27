/* The roll call across nodes, in the launch's folder.
 *
 * Each node enters how many recording ranks it has, just after MPI_Init. The node of rank 0 adds
 * them up. The verdict is one file that only one node can create, so all learn the same. An entry
 * stays until its node is done, which tells the last node that it is the last. */
#ifndef TT_ROSTER_H
#define TT_ROSTER_H

#include "runtime/common/recovery/launch_folder.h"
#include "runtime/common/recovery/spool/roll_file.h"

/* Seconds from MPI_Init after which a node that has not entered is taken to be absent. */
static inline double tt_roster_deadline(int ranks)
{
    return 3 + ranks / 1e4;
}

/* Returns false if the verdict is, or is bound to be, TT_NOT_ALL. */
bool tt_roster_enter(const struct tt_launch_folder *launch, const char *entry);
/* Waits for the verdict, and at the deadline proposes TT_NOT_ALL. With `ranks` above 0 it also
 * counts the entries. Returns TT_UNDECIDED if the folder fails, and TT_MOVED on an invitation. */
enum tt_verdict tt_roster_decide(const struct tt_launch_folder *launch, int ranks, double seconds);

/* Rank 0's settings decide where the log goes. Its node says so before it enters. */
void tt_roster_announce(const struct tt_launch_folder *launch,
                        const struct tt_destination *destination);
/* A launcher may not pass those settings on, and the other nodes then meet in the `usual` folder.
 * This invites them over, until there is a verdict or the time is up. */
void tt_roster_invite(const struct tt_launch_folder *launch, const struct tt_launch_folder *usual,
                      const struct tt_destination *destination, double seconds);
/* Reads the announcement or the invitation. */
bool tt_roster_destination(struct tt_destination_link *link, const struct tt_launch_folder *launch);

/* For a rank that was counted, and will not come after all. */
void tt_roster_withdraw(const struct tt_launch_folder *launch);
bool tt_roster_is_withdrawn(const struct tt_launch_folder *launch);

bool tt_roster_has(const struct tt_launch_folder *launch, const char *entry);
/* Returns whether it was the last entry. */
bool tt_roster_leave(const struct tt_launch_folder *launch, const char *entry);

#endif
