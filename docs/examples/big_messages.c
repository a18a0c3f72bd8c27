/* An example plugin: counts the MPI calls that send at least BIG_LEAST bytes, by function.
 *
 *   cc -shared -fPIC -I PREFIX/include big_messages.c -o big_messages.so
 *   TELLTALE_PLUGINS=./big_messages.so telltale run mpiexec -n 2 ./program
 */
#include <telltale/module.h>

/* clang-format off */
#define COUNTERS(X) \
    X(calls, INTEGER, "BIG_CALLS", COUNT, SUM, "Calls that sent a big message.", .role = TELLTALE_ROLE_CALLS) \
    X(bytes, INTEGER, "BIG_BYTES", BYTES, SUM, "Bytes that they sent.", .role = TELLTALE_ROLE_BYTES_OUT) \
    X(largest, INTEGER, "BIG_LARGEST", BYTES, MAX, "The largest message.") \
    X(its_time, DURATION, "BIG_F_LARGEST_TIME", SECONDS, COMPANION, "How long it took.", .of = "BIG_LARGEST")
struct record { COUNTERS(TELLTALE_FIELD) };
/* clang-format on */
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};

static struct telltale_table functions = {
    .name = "functions",
    .help = "Big messages, by function.",
    TELLTALE_COUNTERS(counters),
    .digest_names = 16,
};

static struct telltale_setting least = {
    .name = "TELLTALE_BIG_LEAST",
    .type = TELLTALE_SETTING_SIZE,
    .fallback = "1M",
    .help = "The size from which a message is big.",
};

static struct telltale_module module;

static void after_call(const struct telltale_call *call)
{
    if (call->bytes_out < (int64_t)least.number)
        return;
    telltale_name name = telltale_intern(&module, call->function->name);
    struct record *record = telltale_record_or_overflow(call->thread, &functions, name);
    record->calls++;
    record->bytes += call->bytes_out;
    if (call->bytes_out > record->largest) {
        record->largest = call->bytes_out;
        record->its_time = call->end - call->start;
    }
}

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .version = 1,
    .name = "BIG",
    .help = "MPI calls that send big messages.",
    .layers = 1 << TELLTALE_LAYER_MPI,
    .tables = (struct telltale_table *const[]){&functions, NULL},
    .settings = (struct telltale_setting *const[]){&least, NULL},
    .after_call = after_call,
};
TELLTALE_MODULE(module);
