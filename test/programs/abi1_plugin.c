/* A plugin as the manual of release 0.1.0 describes one. It counts the events of every layer. */
#include <telltale/module.h>

/* clang-format off */
#define COUNTERS(X) \
    X(calls, INTEGER, "OLD_CALLS", COUNT, SUM, "Events.") \
    X(layer, INTEGER, "OLD_LAYER", NONE, MAX, "Their layer.") \
    X(bytes, INTEGER, "OLD_BYTES", BYTES, SUM, "Bytes that they wrote.") \
    X(in_mpi, INTEGER, "OLD_BYTES_IN_MPI", BYTES, SUM, "Those within an MPI call.")
struct record { COUNTERS(TELLTALE_FIELD) };
/* clang-format on */
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};

static struct telltale_table table = {.name = "events", .help = "", TELLTALE_COUNTERS(counters)};

static void after_call(const struct telltale_call *call)
{
    struct record *record =
        telltale_record_or_overflow(call->thread, &table, call->function->core_name);
    record->calls++;
    record->layer = call->layer;
    record->bytes += call->bytes_out;
    if (telltale_enclosing_call(call, TELLTALE_LAYER_MPI))
        record->in_mpi += call->bytes_out;
}

/* A runtime that read the fields of a later ABI would find this rubbish in them. */
static struct {
    struct telltale_module module;
    int64_t rubbish[4];
} padded = {
    {
        .abi = TELLTALE_ABI,
        .version = 1,
        .name = "OLD",
        .help = "Counts events.",
        .layers = 1 << TELLTALE_LAYER_MPI | 1 << TELLTALE_LAYER_POSIX | 1 << TELLTALE_LAYER_STDIO |
                  1 << TELLTALE_LAYER_OTHER,
        .tables = (struct telltale_table *const[]){&table, NULL},
        .after_call = after_call,
    },
    {-1, -1, -1, -1},
};
TELLTALE_MODULE(padded.module);
