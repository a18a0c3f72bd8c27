/* How the runtime starts its helper, a small program that does for it whatever may hang or take
 * long: everything in the log's folder but the collective write, and all recovery. A process that
 * is stuck in a file system cannot even be killed, so that has to be another process.
 *
 * The helper answers with one line: a letter, and perhaps a text. */
#ifndef TT_HELPER_REQUEST_H
#define TT_HELPER_REQUEST_H

#define TT_HELPER_NAME "telltale-helper"

enum tt_task {
    TT_TASK_ENROL = 'e',    /* enters the roster, and puts the verdict into the roll file */
    TT_TASK_DECIDE = 'd',   /* answers with the verdict */
    TT_TASK_WITHDRAW = 'w', /* tells the other nodes not to wait */
    TT_TASK_LISTEN = 'l',   /* answers TT_NOT_ALL if a node has withdrawn */
    TT_TASK_PROBE = 'r',    /* answers with the state of the log's folder, and its fault */
    TT_TASK_WATCH = 'W',    /* logs this node's ranks if one dies after MPI_Finalize */
    TT_TASK_PROBE_AND_WATCH = 'R',
    TT_TASK_FINISH = 'f',  /* logs this node's processes of the launch */
    TT_TASK_COLLECT = 'c', /* packs the launch's ended processes, to free the spool */
    TT_TASK_RECOVER = 'o', /* logs the user's other, dead launches */
};

/* Of TT_TASK_FINISH. On rank 0's node its text is the log's path, or the cause of the failure. */
enum tt_finish_answer { TT_FINISH_LOGGED = 'L', TT_FINISH_FAILED = 'F' };

/* Its arguments. A descriptor that is not given is -1. */
enum tt_helper_argument {
    TT_ARGUMENT_TASK = 1,
    TT_ARGUMENT_ANSWER, /* the descriptor for that */
    TT_ARGUMENT_IMAGE,  /* one with the process's memory, where no spool file has all of it */
    TT_ARGUMENT_LOGGED, /* one with that memory as MPI_Finalize logged it */
    TT_ARGUMENT_SPOOL,  /* the user's spool folder; or empty */
    TT_ARGUMENT_LAUNCH,
    TT_ARGUMENT_SERIAL_LAUNCH, /* that of a rank's wrapper scripts and children; or empty */
    TT_ARGUMENT_LOG_DIR,
    TT_ARGUMENT_LOG_FILE,
    TT_ARGUMENT_USUAL_DIR, /* of nodes that lack this one's environment, if it differs; or empty */
    TT_ARGUMENT_START,     /* of the process, in nanoseconds since 1970 */
    TT_ARGUMENT_RANKS,
    TT_ARGUMENT_ENTRY, /* in the roster; or empty */
    TT_ARGUMENTS
};

#endif
