/* Making logs from spool files, as the user whose files they are. It can be repeated, can run on
 * several nodes at once, and removes a file only when its contents are safe in the log's folder. */
#ifndef TT_RECOVERY_H
#define TT_RECOVERY_H

#include "logutils/format/recovery/processes.h"

enum tt_outcome_kind {
    TT_LOGGED,      /* `subject` is the log */
    TT_HANDED_OVER, /* another node will add these to its log in the folder `subject` */
    TT_LIVE,        /* the launch `subject` still runs */
    TT_FAILED,      /* `subject` is a spool file, which stays; "." for all; NULL for an image */
    TT_DISCARDED,   /* the spool file `subject` has failed for a week, and is gone */
};

struct tt_outcome {
    enum tt_outcome_kind kind;
    const char *subject, *cause;
    bool has_first_rank;
};

struct tt_recovery {
    /* Each of these that is not NULL narrows the choice of launches. */
    const char *launch, *token, *job;
    const char *spared_launch; /* is passed over; or NULL */
    const char *log_dir;       /* instead of where each run wanted its log; or NULL */
    const char *spare_log_dir; /* for when that cannot be written to; or NULL */
    const char *writer;        /* as the log names it */
    double patience;           /* seconds to wait for ranks to die, and for another writer */
    double time_limit;         /* seconds after which no further launch is begun; or 0 */
    /* With an ending, the command is over, and what it left running in the background is not
     * waited for. */
    struct tt_command_end command;
    void (*report)(const struct tt_outcome *outcome, void *context); /* or NULL */
    void *context;
};

/* Recovers the dead launches in one user's spool folder. */
void tt_recover_folder(const struct tt_recovery *recovery, int folder);
/* Adds one process to its run's log, from its own memory. Returns whether it is safe. */
bool tt_recover_image(const struct tt_recovery *recovery, const void *image, size_t size);
/* Finishes the logs whose writer died while pieces were waiting in that folder. */
void tt_recover_pieces(const struct tt_recovery *recovery, const char *folder);

#endif
