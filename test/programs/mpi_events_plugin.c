/* A plugin that keeps a record of the MPI events for each function and peer. */
#include <stdio.h>
#include <telltale/module.h>

#define COUNTERS(X)                                                                      \
    X(before, INTEGER, "EVENTS_BEFORE", COUNT, SUM, "Calls announced.")                  \
    X(weight, INTEGER, "EVENTS_WEIGHT", COUNT, SUM, "Calls that the events stand for.")  \
    X(addressed, INTEGER, "EVENTS_ADDRESSED", COUNT, SUM, "Events with a communicator.") \
    X(out, INTEGER, "EVENTS_OUT", BYTES, SUM, "Bytes out.")                              \
    X(in, INTEGER, "EVENTS_IN", BYTES, SUM, "Bytes in.")

struct record {
    COUNTERS(TELLTALE_FIELD)
};
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};
static struct telltale_table table = {
    .name = "calls", .help = "Events.", TELLTALE_COUNTERS(counters)};
static struct telltale_module module;

static struct record *record_of(const struct telltale_call *call)
{
    char name[80];
    snprintf(name, sizeof name, "%s %d", call->function->name, call->peer);
    return telltale_record_or_overflow(call->thread, &table, telltale_intern(&module, name));
}

static void before_call(const struct telltale_call *call)
{
    record_of(call)->before++;
}

static void after_call(const struct telltale_call *call)
{
    struct record *record = record_of(call);
    record->weight += call->weight;
    record->addressed += call->communicator != 0;
    record->out += call->bytes_out;
    record->in += call->bytes_in;
}

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .version = 1,
    .name = "EVENTS",
    .help = "The events of the MPI layer.",
    .flags = FLAGS,
    .layers = 1 << TELLTALE_LAYER_MPI,
    .tables = (struct telltale_table *const[]){&table, NULL},
    .before_call = before_call,
    .after_call = after_call,
};
TELLTALE_MODULE(module);
