/* Gathers the sync points of each node. */
#include "logutils/views/trace/clocks.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/util/message.h"

static int by_host(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

const struct tt_node_clock *tt_clock_of(const struct tt_clocks *clocks, const char *host)
{
    struct tt_node_clock **found = host ? tfind(&host, &clocks->by_host, by_host) : NULL;
    return found ? *found : NULL;
}

static struct tt_node_clock *add_node(struct tt_clocks *clocks, const char *host)
{
    struct tt_node_clock *clock = tt_check_alloc(calloc(1, sizeof *clock));
    clock->host = tt_check_alloc(strdup(host));
    tt_check_alloc(tsearch(clock, &clocks->by_host, by_host));
    clocks->nodes = tt_check_alloc(
        reallocarray(clocks->nodes, clocks->count + 1, sizeof(struct tt_node_clock *)));
    return clocks->nodes[clocks->count++] = clock;
}

static bool add_marks(const struct telltale_record *record, void *context)
{
    int entered = telltale_schema_column(record->schema, "TRACE_MARK_ENTERED_0");
    int left = telltale_schema_column(record->schema, "TRACE_MARK_LEFT_0");
    if (!record->host || entered < 0 || left != entered + TT_MARKS ||
        record->schema->column_count < (uint32_t)left + TT_MARKS)
        return true;
    struct tt_node_clock *clock = (struct tt_node_clock *)tt_clock_of(context, record->host);
    clock = clock ? clock : add_node(context, record->host);
    for (int i = 0; i < TT_MARKS; i++) {
        struct tt_clock_sync_point own = {telltale_record_integer(record, entered + i),
                                          telltale_record_integer(record, left + i)};
        struct tt_clock_sync_point *node = &clock->sync_points[i];
        if (own.entered <= 0 || own.left < own.entered || own.left == TELLTALE_UNAVAILABLE)
            continue;
        node->entered = own.entered > node->entered ? own.entered : node->entered;
        node->left = !node->left || own.left < node->left ? own.left : node->left;
    }
    return true;
}

struct tt_clocks tt_clocks_of(struct tt_reading *reading)
{
    struct tt_clocks clocks = {0};
    const struct telltale_schema *marks = telltale_log_find_table(reading->log, "TRACE", "marks");
    if (marks)
        tt_reading_walk(reading, marks, add_marks, &clocks);
    for (size_t i = 0; i < clocks.count; i++) {
        tt_clock_fit(clocks.nodes[i], clocks.nodes[0]);
        clocks.unaligned += !clocks.nodes[i]->aligned;
        clocks.error = fmax(clocks.error, clocks.nodes[i]->error);
    }
    return clocks;
}

static void free_node(void *node)
{
    free(((struct tt_node_clock *)node)->host);
    free(node);
}

void tt_clocks_free(struct tt_clocks *clocks)
{
    tdestroy(clocks->by_host, free_node);
    free(clocks->nodes);
}
