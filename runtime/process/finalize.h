/* Following MPI_Finalize from within.
 *
 * It first runs the delete callbacks of MPI_COMM_SELF's attributes, newest first, in which the
 * application may still use MPI. Telltale sets its own attribute before any of theirs, and writes
 * the log from that one's callback. Their work is recorded, and the library's own is not. */
#ifndef TT_FINALIZE_H
#define TT_FINALIZE_H

#include <stdbool.h>

/* Just after MPI_Init. */
void tt_finalize_prepare(void);
/* Around the real function. Call the second only if the first returned true. */
bool tt_finalize_enter(void);
void tt_finalize_leave(void);

#endif
