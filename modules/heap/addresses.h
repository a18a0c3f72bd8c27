/* Sampled data addresses, which the kernel collects in a ring for each thread and kind of access.
 * They are charged to the blocks that hold them, so rings are read before a block goes. */
#ifndef TT_HEAP_ADDRESSES_H
#define TT_HEAP_ADDRESSES_H

#include "modules/heap/sites.h"

extern struct telltale_setting tt_fault_period, tt_load_period;

/* Starts to sample every thread, and says which kinds of access work. */
void tt_addresses_start(struct telltale_module *owner, bool sampled[TT_ACCESSES]);
/* In the child of a fork, which has no rings. */
void tt_addresses_forget(void);

/* These two need the lock. */
void tt_addresses_read_own(void);
void tt_addresses_read_all(void);

/* Has a thread read the rings from now on, for a program that faults more than they hold. */
void tt_addresses_keep_reading(void);

#endif
