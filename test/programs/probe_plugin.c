/* A plugin that uses each part of the module API with values that a test can predict. */
#include <stdio.h>
#include <stdlib.h>

#include <telltale/module.h>

#ifndef ABI
#define ABI TELLTALE_ABI
#endif
#ifndef OF
#define OF "ITEM_LEAST"
#endif

/* clang-format off */
#define COUNTERS(X) \
    X(amount, INTEGER, "ITEM_AMOUNT", BYTES, SUM, "Some bytes.", .role = TELLTALE_ROLE_BYTES_OUT) \
    X(absent, INTEGER, "ITEM_ABSENT", COUNT, SUM, "Measured on rank 0 alone.") \
    X(least, INTEGER, "ITEM_LEAST", BYTES, MIN, "The least of a rank.", .from = "ITEM_AMOUNT") \
    X(least_rank, INTEGER, "ITEM_LEAST_RANK", RANK, COMPANION, "That rank.", .of = OF, .from = "rank") \
    X(variance, REAL, "ITEM_VARIANCE", NONE, VARIANCE, "Over ranks.", .from = "ITEM_AMOUNT") \
    X(ranks, TEXT, "ITEM_RANKS", NONE, RANKS, "Who has it.", .from = "rank")
struct item { COUNTERS(TELLTALE_FIELD) };
/* clang-format on */
static const struct telltale_counter counters[] = {COUNTERS(TELLTALE_ROW)};
static const struct telltale_counter count[] = {{.name = "PROBE_COUNT", .help = "A number."}};

static struct telltale_table items = {"items", "", TELLTALE_COUNTERS(counters),
                                      .flags = TELLTALE_SHARED, .digest_names = 4};
static struct telltale_table paths = {"paths", "", TELLTALE_COUNTERS(count),
                                      .flags = TELLTALE_NESTED};
static struct telltale_table events = {"events", "", TELLTALE_COUNTERS(count),
                                       .flags = TELLTALE_EVENTS};
static struct telltale_table node = {"node", "", TELLTALE_COUNTERS(count),
                                     .scope = TELLTALE_SCOPE_NODE};
static struct telltale_module module;

static int number(const char *variable)
{
    return getenv(variable) ? atoi(getenv(variable)) : 0;
}

static void add_item(const char *name, int64_t amount)
{
    struct item *item = telltale_record_or_overflow(telltale_current_thread(), &items,
                                                    telltale_intern(&module, name));
    item->amount += amount;
    item->absent = telltale_process()->rank ? TELLTALE_UNAVAILABLE : 0;
}

/* Each rank chooses another counter. */
static void add_own_table(int rank)
{
    static char name[32];
    static struct telltale_counter chosen = {.name = name, .help = "Chosen at run time."};
    static struct telltale_table table = {"chosen", "", &chosen, 1};
    snprintf(name, sizeof name, "CHOSEN_%d", rank);
    if (telltale_add_table(&module, &table))
        *(int64_t *)telltale_find_record(NULL, &table, telltale_intern(&module, "own")) =
            100 + rank;
}

static const char *start(void)
{
    int rank = telltale_process()->rank;
    if (getenv("PROBE_FAILS_ON") && number("PROBE_FAILS_ON") == rank)
        return "told to fail";
    add_own_table(rank);
    add_item("everyone's", 10 * (telltale_process()->ranks - rank));
    if (rank != 1)
        add_item("not rank 1's", 7);

    telltale_name outer = telltale_intern_below(&module, 0, "main");
    telltale_name inner = telltale_intern_below(&module, outer, "for(;;)");
    *(int64_t *)telltale_find_record(NULL, &paths, inner) = (int64_t)(telltale_name_id(inner) >> 1);
    if (telltale_process()->node_leader)
        *(int64_t *)telltale_find_record(NULL, &node, outer) = 1;
    telltale_note(&module, "a remark of %d words", 5);

    for (int i = 0; i < 3 + number("PROBE_EVENTS"); i++) {
        int64_t *event = telltale_append_record(&events, i % 2 ? inner : outer);
        if (event)
            *event = i;
    }
    for (int i = 0; i < number("PROBE_ITEMS"); i++) {
        char name[32];
        snprintf(name, sizeof name, "item %d of rank %d", i, rank);
        add_item(name, 3);
    }
    return NULL;
}

static struct telltale_module module = {
    .abi = ABI,
    .name = "PROBE",
    .tables = (struct telltale_table *const[]){&items, &paths, &events, &node, NULL},
    .start = start,
};
TELLTALE_MODULE(module);
