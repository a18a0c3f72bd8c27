/* Stands in for MPI under the runtime's reduction: each rank is a coroutine of this process. */
#ifndef TT_SIMULATED_TEAM_H
#define TT_SIMULATED_TEAM_H

#include "runtime/shutdown/team.h"

/* Of the busiest rank. */
struct traffic {
    size_t messages, bytes;
};

/* Runs `main` once for each rank. Ends the program if they deadlock. */
struct traffic simulate_team(int size, void (*main)(struct tt_team *team));

#endif
