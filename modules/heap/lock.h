/* The lock that guards the blocks, the sites' counters and the rings. */
#ifndef TT_HEAP_LOCK_H
#define TT_HEAP_LOCK_H

#include <stdbool.h>

#include "runtime/common/base/thread_local.h"

/* Not 0 while the thread is within this module, or forking. Its allocations then go uncounted. */
extern TT_THREAD_LOCAL unsigned tt_heap_busy;

/* Locking fails until tt_heap_lock_enable, and again in the child of a fork. */
bool tt_heap_lock(void);
void tt_heap_unlock(void);
void tt_heap_lock_enable(void);
void tt_heap_lock_forked(void);

#endif
