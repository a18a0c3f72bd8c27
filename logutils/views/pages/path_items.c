/* Two runs' call paths side by side. Paths are paired by their functions' names, so the runs may
 * be of different builds. */
#include <limits.h>
#include <stdlib.h>

#include "logutils/views/pages/run_items.h"
#include "logutils/views/paths/tree.h"

enum { MOST_PATHS = 100 };

static bool add_run(struct tt_node *root, struct tt_run_subject *run, const char *module,
                    const char *counter, int side)
{
    struct tt_path_selection selection = tt_path_selection_for(run->reading.log, module);
    if (!selection.table)
        return false;
    struct tt_symbols symbols = {.log = run->reading.log};
    selection.counters[0] = NULL;
    selection.counters[side] = counter;
    selection.stop_at_mpi = true;
    tt_tree_add(root, &run->reading, &symbols, &selection);
    tt_symbols_free(&symbols);
    return true;
}

struct tt_items tt_path_items_of(struct tt_run_subject *first, struct tt_run_subject *second,
                                 const struct tt_path_comparison *paths, double expected)
{
    bool heap = paths->of_memory;
    const char *module = paths->module, *counter = paths->counter;
    const double parts[] = {heap ? first->profile.processes : tt_size_of(&first->profile),
                            heap ? second->profile.processes : tt_size_of(&second->profile)};
    struct tt_node root = {0};
    struct tt_items items = {0};
    bool both = tt_path_selection_for(second->reading.log, module).table &&
                add_run(&root, first, module, counter, 0) &&
                add_run(&root, second, module, counter, 1);
    for (const struct tt_node *node = both ? root.children : NULL; node;
         node = tt_tree_next(node, true)) {
        if (!(node->own[0] + node->own[1] > 0))
            continue;
        double before = node->own[0] / parts[0], after = node->own[1] / parts[1];
        struct tt_item item = {
            .kind = TT_ITEM_PATH,
            .group = module,
            .name = tt_node_path(node, " > ", UINT_MAX),
            .counter = "",
            .humanize = heap ? tt_human_bytes : tt_human_seconds,
            .values = {before, after},
            .estimated = !heap,
            .weight = after - expected * before,
        };
        tt_items_add(&items, item);
    }
    tt_tree_free(&root);
    tt_items_sort(&items);
    while (items.count > MOST_PATHS)
        free((char *)items.items[--items.count].name);
    return items;
}

void tt_path_items_free(struct tt_items *items)
{
    for (size_t i = 0; i < items->count; i++)
        free((char *)items->items[i].name);
    free(items->items);
}
