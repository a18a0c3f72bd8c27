/* How far the process has come. runtime/process/lifecycle.c moves it on, and the rest only asks.
 * Nothing here touches thread-local storage. */
#ifndef TT_STAGE_H
#define TT_STAGE_H

#include <stdbool.h>

enum tt_stage {
    TT_UNINITIALIZED,
    TT_DORMANT,   /* records nothing, unless MPI_Init changes that */
    TT_RECORDING, /* but has no spool file, and so would leave no log */
    TT_STARTED,
    TT_STOPPED,
};

enum tt_stage tt_stage(void);
void tt_enter_stage(enum tt_stage next);
/* Whether the process is dormant or stopped. */
bool tt_is_off(void);

bool tt_mpi_is_up(void);
void tt_set_mpi_up(bool up);

#endif
