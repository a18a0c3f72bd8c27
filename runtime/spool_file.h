/* This process's spool file, from which a log can be made after any ending. */
#ifndef TT_SPOOL_FILE_H
#define TT_SPOOL_FILE_H

#include <stdbool.h>

/* Creates it, or renames it after the header's launch has changed. A failure costs only recovery,
 * and is noted in the log. */
void tt_spool_file_open(void);
/* Whether it holds all of the process's records. */
bool tt_spool_file_is_whole(void);
/* A descriptor of the user's folder in which it lies, or -1. */
int tt_spool_file_open_folder(void);
/* Leaves it to recovery, though the process goes on. */
void tt_spool_file_close(void);
void tt_spool_file_remove(void);
/* In the child of a fork, whose file it is not. */
void tt_spool_file_forget(void);

#endif
