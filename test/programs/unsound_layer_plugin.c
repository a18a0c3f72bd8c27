/* A plugin whose one layer has the initializers DECLARATION. */
#include <telltale/wrap.h>

static const struct telltale_counter counters[] = {TELLTALE_FUNCTION_COUNTERS(TELLTALE_ROW, "NEW")};
static struct telltale_table table = {.name = "functions", .help = "", TELLTALE_COUNTERS(counters)};
static struct telltale_layer_info layer = {DECLARATION};

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .version = 1,
    .name = "NEW",
    .help = "Declares a layer.",
    .tables = (struct telltale_table *const[]){&table, NULL},
    .declared_layers = (struct telltale_layer_info *const[]){&layer, NULL},
};
TELLTALE_MODULE(module);
