/* The lock on the loader's list of objects, which walking a stack and naming its frames take again
 * and again. A signal handler must not simply wait for it, so it takes the lock beforehand. */
#ifndef TT_STACKS_LOADER_LOCK_H
#define TT_STACKS_LOADER_LOCK_H

#include <stdbool.h>

/* Returns NULL, or why it failed. */
const char *tt_loader_lock_find(void);

/* False if the list is being changed, or if waiting for the lock might never end. */
bool tt_loader_lock(void);
void tt_loader_unlock(void);

/* In a new child of fork, a lock that is taken stays so for ever. False if it was not found. */
bool tt_loader_lock_is_taken(void);

#endif
