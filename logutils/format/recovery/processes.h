/* The processes that are on their way from spool images into a log. */
#ifndef TT_PROCESSES_H
#define TT_PROCESSES_H

#include "logutils/format/spool.h"

struct tt_process {
    struct tt_spool_header header;
    struct tt_set *records; /* NULL once it is in a log, or needs none */
    struct telltale_record *run, *process;
    const char *log_dir, *log_file;
};

/* Zeros make an empty list. */
struct tt_processes {
    struct tt_buffer memory;
    struct tt_process *all;
    size_t count;
};

/* `whole` is as for tt_spool_records. */
bool tt_processes_add(struct tt_processes *list, const void *image, size_t size, bool whole,
                      struct telltale_error *error);
void tt_processes_free(struct tt_processes *list);
void tt_process_drop(struct tt_process *process);

/* How the command ended, where `telltale run` saw it. */
struct tt_command_end {
    int ending, code; /* an enum tt_ending, or 0 */
};

/* Orders them by start. Of processes without MPI, it makes one of the programs that a process ran
 * in turn, drops those that only led to another program, and lets the first decide the ending.
 * Those that are unfinished are noted to have ended by now. */
void tt_processes_settle(struct tt_processes *list, struct tt_command_end end);

#endif
