#include "modules/mpi/requests.h"

void tt_mpi_launched(struct tt_mpi_call *call, MPI_Request handle)
{
    tt_mpi_credit(call);
    tt_forget_request(handle);
}
