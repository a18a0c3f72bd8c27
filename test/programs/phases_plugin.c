/* A plugin that no tool has heard of. It states nested times: on each rank, "main;solve" takes
 * 6 s divided by the ranks, and "main;halo" 1 s for each rank. */
#include <telltale/module.h>

/* clang-format off */
#define COUNTERS(X) \
    X(time, REAL, "PHASE_F_TIME", SECONDS, SUM, "Time.", .role = TELLTALE_ROLE_TIME) \
    X(bytes, INTEGER, "PHASE_BYTES", BYTES, SUM, "A guess.", .role = TELLTALE_ROLE_BYTES_OUT, .estimated_if = "PHASE_BYTES")
struct phase { COUNTERS(TELLTALE_FIELD) };
/* clang-format on */
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};
static const struct telltale_counter fuel[] = {
    {.name = "PHASE_FUEL", .help = "It has a unit, but no role.", .unit = TELLTALE_UNIT_JOULES}};

static struct telltale_table phases = {"phases", "Parts of the program.",
                                       TELLTALE_COUNTERS(counters), .flags = TELLTALE_NESTED,
                                       .digest_names = 8};
static struct telltale_table tank = {"tank", "What was burnt.", TELLTALE_COUNTERS(fuel)};
static struct telltale_module module;

static void state(telltale_name name, double time)
{
    *(struct phase *)telltale_find_record(NULL, &phases, name) = (struct phase){time, 1024};
}

static const char *start(void)
{
    double ranks = telltale_process()->ranks;
    telltale_name outer = telltale_intern_below(&module, 0, "main");
    state(outer, 6 / ranks + ranks);
    state(telltale_intern_below(&module, outer, "solve"), 6 / ranks);
    state(telltale_intern_below(&module, outer, "halo"), ranks);
    *(int64_t *)telltale_find_record(NULL, &tank, outer) = 2100;
    return NULL;
}

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .name = "PHASES",
    .tables = (struct telltale_table *const[]){&phases, &tank, NULL},
    .start = start,
};
TELLTALE_MODULE(module);
