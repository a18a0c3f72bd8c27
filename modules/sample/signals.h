/* The signal that takes a sample, kept apart from the program's own use of it. */
#ifndef TT_SAMPLE_SIGNALS_H
#define TT_SAMPLE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* Hardly any program uses it, and by default it is ignored: one that arrives after an exec, or
 * after the program has reset its signals, ends nothing. */
enum { TT_SAMPLE_SIGNAL = SIGURG };

/* `take` returns false for a signal that is the program's. */
bool tt_signal_claim(bool (*take)(const siginfo_t *signal, ucontext_t *context));
/* For a new thread, which may have inherited a full mask. */
void tt_signal_unblock(void);

#endif
