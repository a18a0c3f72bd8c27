/* MPI calls that are made while the thread is marked as being in another.
 *
 * Most are the library's own, or a second tool's on their way to the library, and are not recorded.
 * The application's come from its callbacks, or follow an error handler that left by longjmp or a
 * throw and so left the mark behind. They count, with their bytes. They are not timed, because a
 * callback's time is already in the call that ran it, and they leave the mark as it is. */
#ifndef TT_MPI_NESTED_H
#define TT_MPI_NESTED_H

#include "modules/lib/mpi/library.h"

/* The module that would record the library's own calls if nothing hid them, once it has started. */
extern const struct telltale_module *tt_mpi_call_recorder;

/* For a call that telltale_enter has refused. If it is the application's, fills `call`, whose
 * mark is then the outer call's. */
bool tt_nested_enter(struct telltale_call *call, const struct telltale_module *module,
                     struct telltale_layer_info *layer, struct telltale_function *function,
                     struct tt_mpi_caller caller);

/* In place of telltale_start_clock, telltale_stop_clock and telltale_leave. */
void tt_nested_start(struct telltale_call *call);
void tt_nested_stop(struct telltale_call *call);
void tt_nested_leave(const struct telltale_call *call);

#endif
