/* Keeping the application's signal handlers and Telltale's work apart. */
#ifndef TT_SIGNALS_H
#define TT_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

/* Block and restore the thread's signals. Where a seccomp filter forbids that, these pause the
 * thread's recording instead, which keeps a handler's calls out of the core. */
uint64_t tt_block_signals(void);
void tt_restore_signals(uint64_t mask);
/* Takes back a blocked signal that Telltale's own call has raised. */
void tt_discard_signal(int signal);

/* Whether the thread cannot write a log: it is under a seccomp filter, seems to be in a signal
 * handler, or has too small a stack. */
bool tt_is_confined(void);

#endif
