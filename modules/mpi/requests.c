/* The table of requests: see requests.h. */
#include "modules/mpi/requests.h"

struct tt_requests tt_requests;

void tt_mpi_start_requests(void)
{
    tt_requests.concurrent = telltale_process()->thread_multiple;
#ifdef OPEN_MPI
    tt_requests.complete = telltale_mpi_symbol("ompi_request_empty");
#endif
}

struct tt_request *tt_add_request(MPI_Request handle, bool essential)
{
    struct tt_request *request = (essential ? telltale_allocate_essential
                                            : telltale_allocate)(&tt_mpi_module, sizeof *request);
    if (!request)
        return NULL;
    request->handle = handle;
    for (;;) {
        struct tt_request *found, **link = tt_request_link(handle, &found);
        if (found)
            return found;
        if (__atomic_compare_exchange_n(link, &found, request, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            return request;
    }
}

void tt_mpi_launched(struct tt_mpi_call *call, MPI_Request handle)
{
    tt_mpi_credit(call);
    tt_forget_request(handle);
}
