/* One copy of the common steps, for the wrappers that are not worth inlining them in. */
#include "modules/mpi/call.h"

bool tt_mpi_shared_enter(struct tt_mpi_call *call, enum tt_mpi_id id)
{
    return tt_mpi_enter(call, id);
}

void tt_mpi_shared_start_clock(struct tt_mpi_call *call)
{
    tt_mpi_start_clock(call);
}

void tt_mpi_shared_stop_clock(struct tt_mpi_call *call)
{
    tt_mpi_stop_clock(call);
}

void tt_mpi_shared_credit(struct tt_mpi_call *call)
{
    tt_mpi_credit(call);
}

void tt_mpi_shared_leave(struct tt_mpi_call *call)
{
    tt_mpi_leave(call);
}
