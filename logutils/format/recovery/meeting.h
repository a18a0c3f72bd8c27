/* How the nodes of one launch meet in its log's folder, where file locks may not work.
 *
 * Whoever creates the launch's lock file writes the log. A node that finds it taken leaves its
 * spool images there as a piece, and goes; the holder looks for pieces until there are none. */
#ifndef TT_MEETING_H
#define TT_MEETING_H

#include "logutils/format/place.h"
#include "logutils/format/recovery/processes.h"

struct tt_meeting {
    struct tt_place place;
    char lock_path[PATH_MAX];
    int lock;               /* a descriptor while it is held, else -1 */
    struct tt_buffer taken; /* the names of the pieces that were read */
};

/* Returns 1 if it took the lock, 0 if another has it, and -1 on an error. */
int tt_meeting_lock(struct tt_meeting *meeting, struct telltale_error *error);
void tt_meeting_unlock(struct tt_meeting *meeting);

bool tt_meeting_leave_piece(struct tt_meeting *meeting, const struct tt_buffer *piece,
                            struct telltale_error *error);

/* Adds the waiting pieces' processes to the list, and returns whether there were any. */
bool tt_meeting_take_pieces(struct tt_meeting *meeting, struct tt_processes *list);
/* Once the log is safe: removes those pieces, and what an interrupted write has left. */
void tt_meeting_clear(struct tt_meeting *meeting);

#endif
