/* When modules' hooks run: one at a time, with the thread's recording paused. */
#ifndef TT_HOOKS_H
#define TT_HOOKS_H

#include <stdbool.h>

void tt_hooks_begin(void);
void tt_hooks_end(void);
/* Runs the `setup` hooks. */
void tt_hooks_setup(bool begins);

/* Between these two, intercepted calls refresh the records now and then. */
void tt_refresh_start(void);
void tt_refresh_stop(void);
/* Refreshes them at once, unless a hook is running. Keeps errno. */
void tt_refresh_now(bool safe);
/* The core's own part of that: the clock, and the last sign of life. */
void tt_refresh_header(void);

/* In the child of a fork. */
void tt_hooks_forked(void);

#endif
