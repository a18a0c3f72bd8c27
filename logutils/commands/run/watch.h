/* Watching a command's processes on this node, since one that is killed cannot note its own end. */
#ifndef TT_WATCH_H
#define TT_WATCH_H

/* Notes in each of the user's spool files when its process was last seen alive, and first seen
 * dead. Returns the seconds until the next look is due, given those since the command started. */
double tt_watch_processes(double elapsed);

#endif
