/* Each thread's shard of the counters, and whether the thread is being recorded. */
#ifndef TT_THREADS_H
#define TT_THREADS_H

#include <telltale/interpose.h>

void tt_threads_init(void);

/* Makes the calling thread known as one that writes to the arena. */
bool tt_thread_may_write(void);
/* Whether no other live thread does. Hold the core's lock. */
bool tt_thread_is_alone(void);
/* Gives the calling thread a new shard, for when its old one is not in the spool file. */
void tt_thread_move(void);
bool tt_thread_is_paused(void);

/* The shard for a call that interrupts one of `thread`'s; or NULL. */
struct telltale_thread *tt_thread_inner(struct telltale_thread *thread);
/* The same if it exists already. */
struct telltale_thread *tt_thread_next(struct telltale_thread *thread);
/* The calling thread's outermost shard, or NULL if it has none. */
struct telltale_thread *tt_thread_own(void);

/* Before vfork. Returns the function to go on to. */
void *tt_prepare_vfork(void);
/* Where no child of vfork may come. Under a seccomp filter, its parent cannot tell that it is back.
 */
void tt_thread_forget_vfork(void);
void tt_threads_forked(void);

#endif
