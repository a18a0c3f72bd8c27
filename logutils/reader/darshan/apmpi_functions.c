/* APMPI's functions, in the order in which it stores them. */
#include "logutils/reader/darshan/apmpi.h"

/* clang-format off */
#define POINT(name, bytes) {"MPI_" name, "point-to-point", TT_APMPI_##bytes, false}
#define REQUEST(name) {"MPI_" name, "request", TT_APMPI_NO_BYTES, false}
#define BLOCKING(name, bytes) {"MPI_" name, "collective", TT_APMPI_##bytes, true}
#define NONBLOCKING(name, bytes) {"MPI_" name, "collective", TT_APMPI_##bytes, false}
#define ONE_SIDED(name, bytes) {"MPI_" name, "one-sided", TT_APMPI_##bytes, false}
#define WINDOW(name) ONE_SIDED("Win_" name, NO_BYTES)

const struct tt_apmpi_function tt_apmpi_functions[TT_APMPI_FUNCTIONS] = {
    POINT("Send", SENT), POINT("Ssend", SENT), POINT("Rsend", SENT), POINT("Bsend", SENT),
    POINT("Recv", RECEIVED), POINT("Sendrecv", EXCHANGED), POINT("Sendrecv_replace", EXCHANGED),
    POINT("Isend", SENT), POINT("Issend", SENT), POINT("Irsend", SENT), POINT("Ibsend", SENT),
    POINT("Irecv", POSTED), POINT("Probe", NO_BYTES), POINT("Iprobe", NO_BYTES),

    REQUEST("Test"), REQUEST("Testany"), REQUEST("Testall"), REQUEST("Testsome"),
    REQUEST("Wait"), REQUEST("Waitany"), REQUEST("Waitall"), REQUEST("Waitsome"),

    BLOCKING("Barrier", NO_BYTES), NONBLOCKING("Ibarrier", NO_BYTES),

    BLOCKING("Bcast", BROADCAST), BLOCKING("Gather", SENT_KNOWN), BLOCKING("Gatherv", SENT_KNOWN),
    BLOCKING("Scatter", RECEIVED_KNOWN), BLOCKING("Scatterv", RECEIVED_KNOWN),
    BLOCKING("Scan", EACH_WAY), BLOCKING("Exscan", SENT_KNOWN),
    BLOCKING("Allgather", SENT_KNOWN), BLOCKING("Allgatherv", SENT_KNOWN),
    BLOCKING("Reduce", SENT_KNOWN), BLOCKING("Allreduce", EACH_WAY), BLOCKING("Reduce_scatter", SENT_KNOWN),
    BLOCKING("Alltoall", EACH_WAY), BLOCKING("Alltoallv", SENT_KNOWN), BLOCKING("Alltoallw", SENT_KNOWN),

    NONBLOCKING("Ibcast", BROADCAST), NONBLOCKING("Igather", SENT_KNOWN), NONBLOCKING("Igatherv", SENT_KNOWN),
    NONBLOCKING("Iscatter", RECEIVED_KNOWN), NONBLOCKING("Iscatterv", RECEIVED_KNOWN),
    NONBLOCKING("Iscan", EACH_WAY), NONBLOCKING("Iexscan", SENT_KNOWN),
    NONBLOCKING("Iallgather", SENT_KNOWN), NONBLOCKING("Iallgatherv", SENT_KNOWN),
    NONBLOCKING("Ireduce", SENT_KNOWN), NONBLOCKING("Iallreduce", EACH_WAY), NONBLOCKING("Ireduce_scatter", SENT_KNOWN),
    NONBLOCKING("Ialltoall", EACH_WAY), NONBLOCKING("Ialltoallv", SENT_KNOWN), NONBLOCKING("Ialltoallw", SENT_KNOWN),

    ONE_SIDED("Put", SENT), ONE_SIDED("Get", RECEIVED),
    ONE_SIDED("Accumulate", SENT), ONE_SIDED("Get_accumulate", EACH_WAY),
    ONE_SIDED("Fetch_and_op", UNMEASURED), ONE_SIDED("Compare_and_swap", UNMEASURED),

    WINDOW("fence"), WINDOW("start"), WINDOW("complete"), WINDOW("post"), WINDOW("wait"),
    WINDOW("test"), WINDOW("lock"), WINDOW("unlock"), WINDOW("unlock_all"), WINDOW("flush"),
    WINDOW("flush_all"), WINDOW("flush_local"), WINDOW("flush_local_all"), WINDOW("sync"),
};
/* clang-format on */
