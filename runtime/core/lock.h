/* The core's one lock, for what is rare: start-up, growth, a thread's first call. It nests, and its
 * holder takes no signal, so a signal handler may take it too. */
#ifndef TT_LOCK_H
#define TT_LOCK_H

void tt_lock(void);
void tt_unlock(void);
/* In the child of a fork, whose other threads are gone. */
void tt_lock_forked(void);

#endif
