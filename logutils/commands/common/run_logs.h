/* Finding the logs of one `telltale run` command, by the token that they carry. */
#ifndef TT_RUN_LOGS_H
#define TT_RUN_LOGS_H

#include "runtime/common/format/log_path.h"

struct tt_run_log {
    struct tt_run_log *next;
    int64_t start;
    char path[];
};

/* The logs in the order in which their runs started, none before `since`; or NULL. */
struct tt_run_log *tt_run_logs_find(const struct tt_destination *destination, const char *token,
                                    int64_t since);
void tt_run_logs_free(struct tt_run_log *logs);

#endif
