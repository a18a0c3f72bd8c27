/* What the caller of a recovery asks for, and how it hears of the outcome. */
#ifndef TT_RECOVERY_OPTIONS_H
#define TT_RECOVERY_OPTIONS_H

#include "runtime/common/recovery/part/packing.h"

enum tt_outcome_kind {
    TT_LOGGED,      /* `subject` is the log */
    TT_HANDED_OVER, /* the node's part waits for the other nodes' in the log folder `subject` */
    TT_LIVE,        /* the launch `subject` still runs */
    TT_FAILED, /* `subject` is a file of the spool, which stays; "." for all; NULL for an image */
    TT_DISCARDED, /* the file `subject` has failed for a week, and is gone */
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
    const char *log_dir;       /* absolute, instead of where each run wanted its log; or NULL */
    const char *spare_log_dir; /* for when that cannot be written to; or NULL */
    const char *writer;        /* as the log names it */
    double patience;           /* seconds to wait for ranks to die, and for another writer */
    bool at_exit;              /* the launch is ending in order, so its other nodes will follow */
    bool hurries;              /* parts that wait for other nodes' are merged without them */
    /* With an ending, the command is over, and what it left running in the background is not
     * waited for. */
    struct tt_command_end command;
    /* Is asked before the log's folder is touched, in case that hangs; or NULL. */
    bool (*folder_answers)(const struct tt_destination *destination, int64_t start);
    void (*report)(const struct tt_outcome *outcome, void *context); /* or NULL */
    void *context;
};

void tt_report(const struct tt_recovery *recovery, struct tt_outcome outcome);
/* Returns whether any of `patience` is left, and if so sleeps briefly. Start `waited` at 0. */
bool tt_keep_waiting(const struct tt_recovery *recovery, double *waited);

#endif
