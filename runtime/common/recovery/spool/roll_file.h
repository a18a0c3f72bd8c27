/* What a node knows of its launch's roll call: LAUNCH.roll in the spool folder.
 *
 * Ranks and the helper only ever append to it, a letter at a time, so they need no lock. Its digits
 * and hyphen are the name of the node's entry in the launch's folder, if it has one. */
#ifndef TT_ROLL_FILE_H
#define TT_ROLL_FILE_H

#include "runtime/common/recovery/spool/destination_link.h"

enum tt_verdict {
    TT_UNDECIDED = 0,
    TT_ENROLLING = 'e',  /* the other nodes may have counted this one */
    TT_CANCELLED = 'c',  /* as the first letter, it keeps the helper from enrolling */
    TT_UNKNOWABLE = 'u', /* there is no helper to ask the other nodes, or the file is gone */
    TT_ALL = 'a',        /* every rank of the launch will come to the collective write */
    TT_NOT_ALL = 'n',    /* it outweighs the others */
    TT_MOVED = 'm',      /* never in the file: the roll is called in another folder */
};

struct tt_roll {
    enum tt_verdict verdict; /* never TT_CANCELLED, which reads as TT_NOT_ALL */
    char entry[32];          /* or empty */
};

/* None of these allocates. */

/* Returns whether this process made it. */
bool tt_roll_create(int folder, const char *launch);
bool tt_roll_append(int folder, const char *launch, const char *text);
bool tt_roll_mark(int folder, const char *launch, enum tt_verdict verdict);
struct tt_roll tt_roll_read(int folder, const char *launch);
/* Maps the file for tt_roll_parse, or returns NULL. The mapping shows later letters, and stays
 * readable when the process has no free descriptor or can no longer reach the folder. */
const char *tt_roll_map(int folder, const char *launch);
struct tt_roll tt_roll_parse(const char *text);
/* True for one of the node's processes in each period of that many seconds. */
bool tt_roll_take_turn(int folder, const char *launch, double seconds);
/* Where rank 0 wants the log, which outweighs this node's settings: the link LAUNCH.place. */
bool tt_roll_set_destination(int folder, const char *launch,
                             const struct tt_destination *destination);
bool tt_roll_destination(struct tt_destination_link *link, int folder, const char *launch);
/* True for only one of the ranks that exit at once and have the same failure to report. */
bool tt_roll_claim_message(int folder, const char *launch);
void tt_roll_remove(int folder, const char *launch);

/* The name of the entry for that many ranks, of which `rank` is the lowest. */
void tt_roll_entry(char entry[32], int rank, int count);

#endif
