#include "logutils/views/regions/tree.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/analysis/lookup.h"
#include "logutils/util/message.h"

enum { MOST_PATHS = 100000, MOST_TEXT = 256 << 20 };

struct building {
    struct tt_region_tree *tree;
    size_t text;
};

static int by_path(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static struct tt_region_node *find(const struct tt_region_tree *tree, const char *path)
{
    struct tt_region_node **found = tfind(&path, &tree->by_path, by_path);
    return found ? *found : NULL;
}

static struct tt_region_node *add(struct building *building, const char *path)
{
    struct tt_region_tree *tree = building->tree;
    building->text += strlen(path);
    tree->cut |= tree->count == MOST_PATHS || building->text > MOST_TEXT;
    if (tree->cut)
        return NULL;
    struct tt_region_node *node = tt_check_alloc(calloc(1, sizeof *node));
    node->path = tt_check_alloc(strdup(path));
    tt_check_alloc(tsearch(node, &tree->by_path, by_path));
    node->name = node->path;
    node->slowest_rank = -1;
    return tree->nodes[tree->count++] = node;
}

static bool add_path(const struct telltale_record *record, void *context)
{
    struct building *building = context;
    struct tt_region_node *node = find(building->tree, record->name);
    if (!node && !(node = add(building, record->name)))
        return true;
    double inclusive = tt_or_zero(tt_number(record, "REGIONS_F_INCLUSIVE_TIME"));
    node->inclusive += inclusive;
    node->exclusive += tt_or_zero(tt_number(record, "REGIONS_F_EXCLUSIVE_TIME"));
    node->calls += tt_number(record, "REGIONS_CALLS");
    node->mpi += tt_number(record, "REGIONS_F_MPI_TIME");
    node->io += tt_number(record, "REGIONS_F_IO_TIME");
    node->throttled += tt_number(record, "REGIONS_THROTTLED");
    node->unbalanced +=
        tt_number(record, "REGIONS_MISSING_ENDS") + tt_number(record, "REGIONS_STRAY_ENDS");
    if (inclusive > node->most_inclusive) {
        node->most_inclusive = inclusive;
        node->slowest_rank = record->rank;
    }
    return true;
}

static bool add_events(const struct telltale_record *record, void *context)
{
    const struct tt_region_tree *tree = context;
    struct tt_region_node *node = find(tree, record->name);
    for (size_t i = 0; node && i < tree->event_count; i++) {
        node->events[i] += telltale_record_number(record, (int)i);
        node->rough_events |= telltale_record_estimated(record, (int)i);
        node->has_events = true;
    }
    return true;
}

/* The table's last column is no event. */
static void read_events(struct tt_region_tree *tree, struct tt_reading *reading)
{
    const struct telltale_schema *table =
        telltale_log_find_table(reading->log, "REGIONS", "events");
    for (size_t i = 0; table && i + 1 < table->column_count && i < TT_SHOWN_EVENTS; i++)
        tree->event_names[tree->event_count++] = table->columns[i].name;
    if (table)
        tt_reading_walk(reading, table, add_events, tree);
}

static int order(double lead, const struct tt_region_node *one, const struct tt_region_node *other)
{
    return lead != 0 ? (lead > 0) - (lead < 0) : strcmp(one->path, other->path);
}

static int shortest_first(const void *left, const void *right)
{
    const struct tt_region_node *const *one = left, *const *other = right;
    return order((*one)->inclusive - (*other)->inclusive, *other, *one);
}

static int most_exclusive_first(const void *left, const void *right)
{
    const struct tt_region_node *const *one = left, *const *other = right;
    return order((*other)->exclusive - (*one)->exclusive, *one, *other);
}

/* A path whose parent has no record, as in a forked child, hangs from the root under its whole
 * name. */
static void link_node(struct tt_region_tree *tree, struct tt_region_node *node)
{
    char *last = strrchr(node->path, ';');
    char *above = last ? strndup(node->path, (size_t)(last - node->path)) : NULL;
    struct tt_region_node *parent = above ? find(tree, above) : NULL;
    free(above);
    if (parent)
        node->name = last + 1;
    const struct tt_frame *frame = parent || !last ? tt_frame_of(&tree->symbols, node->name) : NULL;
    if (frame && frame->kind == TT_FRAME_FUNCTION)
        node->name = frame->function;
    node->parent = parent ? parent : &tree->root;
    node->next = node->parent->first_child;
    node->parent->first_child = node;
}

const struct tt_region_node *tt_region_next(const struct tt_region_node *node, bool descend)
{
    if (descend && node->first_child)
        return node->first_child;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

struct tt_region_tree *tt_region_tree_create(struct tt_reading *reading)
{
    const struct telltale_schema *paths = telltale_log_find_table(reading->log, "REGIONS", "paths");
    if (!paths)
        return NULL;
    const size_t size = sizeof(struct tt_region_node *);
    struct tt_region_tree *tree = tt_check_alloc(calloc(1, sizeof *tree));
    tree->nodes = tt_check_alloc(calloc(MOST_PATHS, size));
    tree->symbols.log = reading->log;
    tt_reading_walk(reading, paths, add_path, &(struct building){tree, 0});
    read_events(tree, reading);
    qsort(tree->nodes, tree->count, size, shortest_first);
    for (size_t i = 0; i < tree->count; i++)
        link_node(tree, tree->nodes[i]);
    for (const struct tt_region_node *node = &tree->root; (node = tt_region_next(node, true));)
        ((struct tt_region_node *)node)->depth = node->parent->depth + 1;
    qsort(tree->nodes, tree->count, size, most_exclusive_first);
    return tree;
}

static void free_node(void *node)
{
    free(((struct tt_region_node *)node)->path);
    free(node);
}

void tt_region_tree_destroy(struct tt_region_tree *tree)
{
    if (!tree)
        return;
    tdestroy(tree->by_path, free_node);
    tt_symbols_free(&tree->symbols);
    free(tree->nodes);
    free(tree);
}
