/* One copy of the common steps, for the wrappers that are not worth inlining them in. Only these
 * steps take the calls of nested.h. */
#include "modules/mpi/call.h"

#include <errno.h>
#include <stdlib.h>

#include "modules/lib/mpi/nested.h"

/* The call gets a state of its own, since the outer call may be using the thread's scratch memory.
 * As in tt_mpi_grow_scratch, the allocator is safe to use. */
static __attribute__((noinline, cold)) bool
enter_nested(struct tt_mpi_call *call, enum tt_mpi_id id, struct tt_mpi_caller caller)
{
    if (!tt_nested_enter(&call->event, &tt_mpi_module, &tt_mpi_layer, &tt_mpi_functions[id].event,
                         caller))
        return false;
    int saved = errno;
    call->state = calloc(1, sizeof *call->state);
    errno = saved;
    if (!call->state)
        return false;
    call->nested = true;
    for (size_t poll = 0; poll < TT_MPI_POLLS; poll++)
        call->state->samplers[poll].skip = 1;
    call->record = tt_mpi_record(call, id);
    call->record->calls++;
    return true;
}

static __attribute__((noinline, cold)) void leave_nested(struct tt_mpi_call *call)
{
    tt_nested_leave(&call->event);
    int saved = errno;
    free(call->state->scratch);
    free(call->state);
    errno = saved;
}

bool tt_mpi_shared_enter(struct tt_mpi_call *call, enum tt_mpi_id id, struct tt_mpi_caller caller)
{
    call->nested = false;
    return TELLTALE_LIKELY(tt_mpi_enter(call, id)) || enter_nested(call, id, caller);
}

void tt_mpi_shared_start_clock(struct tt_mpi_call *call)
{
    if (TELLTALE_UNLIKELY(call->nested)) {
        call->record->untimed++;
        tt_nested_start(&call->event);
    } else {
        tt_mpi_start_clock(call);
    }
}

void tt_mpi_shared_stop_clock(struct tt_mpi_call *call)
{
    if (TELLTALE_UNLIKELY(call->nested))
        tt_nested_stop(&call->event);
    else
        tt_mpi_stop_clock(call);
}

void tt_mpi_shared_credit(struct tt_mpi_call *call)
{
    tt_mpi_credit(call);
}

void tt_mpi_shared_leave(struct tt_mpi_call *call)
{
    if (TELLTALE_UNLIKELY(call->nested))
        leave_nested(call);
    else
        tt_mpi_leave(call);
}
