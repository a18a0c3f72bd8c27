/* Running a command as a child, with its signals and exit status passed on unchanged. */
#ifndef TT_CHILD_H
#define TT_CHILD_H

#include <stdbool.h>

/* Replaces this process, or says why not and returns the status that a shell would give. */
int tt_child_exec(char *const *command);

/* Runs the command to its end, passing signals on to it, and sets its wait status. Returns whether
 * it could be started. Those signals stay blocked afterwards, so that none cuts short what is left
 * to do. */
bool tt_child_run(char *const *command, int *status);

/* A callback that gets the seconds since the command started, and returns those until its next
 * call. */
typedef double tt_child_watcher(double elapsed);
/* The same, calling `watch` now and then while the command runs. */
bool tt_child_run_watched(char *const *command, int *status, tt_child_watcher *watch);

/* Dies of the signal that ended the child, or returns its exit status. */
int tt_child_end_alike(int status);

#endif
