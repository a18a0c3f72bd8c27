#include "modules/regions/counts.h"

#include <string.h>

/* A reading takes several system calls, which a short region cannot afford. */
enum { MOST_EVENTS = 16, TRIAL_CALLS = 100, SHORTEST_NANOSECONDS = 200 * 1000 };

struct tt_counts {
    int64_t *record; /* a value for each event, and then `estimated`; NULL once given up */
    int64_t settled[];
};

struct reading {
    int64_t values[MOST_EVENTS];
    bool estimated;
};

static struct telltale_counter counters[MOST_EVENTS + 1];
static struct telltale_table table;
static const struct telltale_module *counter_module;
static uint32_t event_count;

void tt_counts_start(void)
{
    const struct telltale_module *module;
    for (size_t i = 0; (module = telltale_module_at(i)) && strcmp(module->name, "HW") != 0;)
        i++;
    if (event_count || !module || !module->source || module->source->counter_count > MOST_EVENTS)
        return;
    uint32_t count = module->source->counter_count;
    for (uint32_t i = 0; i < count; i++) {
        counters[i] = module->source->counters[i];
        counters[i].estimated_if = "REGIONS_MULTIPLEXED";
    }
    counters[count] = (struct telltale_counter){
        .name = "REGIONS_MULTIPLEXED",
        .help = "1 if the counts were scaled up from part of the time.",
        .merge = TELLTALE_MERGE_MAX,
    };
    table = (struct telltale_table){
        .name = "events",
        .help = "The whole process's events while its main thread was in a path or below it.",
        .counters = counters,
        .counter_count = count + 1,
        .flags = TELLTALE_NESTED,
    };
    counter_module = module;
    if (telltale_add_table(&tt_regions_module, &table))
        __atomic_store_n(&event_count, count, __ATOMIC_RELEASE);
}

/* Its `settled` are 0, where the events start: right for a path that was open before they did. */
static struct tt_counts *counts_of(struct tt_path *path)
{
    uint32_t count = __atomic_load_n(&event_count, __ATOMIC_ACQUIRE);
    if (!path->counts && count) {
        size_t size = sizeof *path->counts + count * sizeof *path->counts->settled;
        path->counts = telltale_allocate(&tt_regions_module, size);
        if (path->counts)
            path->counts->record = telltale_find_record(NULL, &table, path->event.core_name);
    }
    return path->counts && path->counts->record ? path->counts : NULL;
}

static void add(struct tt_counts *counts, const struct reading *reading)
{
    for (uint32_t i = 0; i < event_count; i++) {
        int64_t *total = &counts->record[i], *settled = &counts->settled[i];
        if (reading->values[i] == TELLTALE_UNAVAILABLE || *settled == TELLTALE_UNAVAILABLE)
            *total = TELLTALE_UNAVAILABLE;
        else if (*total != TELLTALE_UNAVAILABLE && reading->values[i] > *settled)
            *total += reading->values[i] - *settled;
        *settled = reading->values[i];
    }
    counts->record[event_count] |= reading->estimated;
}

static void take(struct reading *reading)
{
    reading->estimated = telltale_read_source(counter_module, reading->values);
}

void tt_counts_open(struct tt_path *path)
{
    struct tt_counts *counts = counts_of(path);
    if (!counts)
        return;
    const struct tt_region_record *record = path->record;
    if (record->calls > TRIAL_CALLS &&
        telltale_nanoseconds(record->inclusive) < record->calls * SHORTEST_NANOSECONDS) {
        for (uint32_t i = 0; i < event_count; i++)
            counts->record[i] = TELLTALE_UNAVAILABLE;
        counts->record = NULL;
        return;
    }
    counts->record[event_count] |= telltale_read_source(counter_module, counts->settled);
}

void tt_counts_close(struct tt_path *path)
{
    struct tt_counts *counts = counts_of(path);
    if (counts) {
        struct reading reading;
        take(&reading);
        add(counts, &reading);
    }
}

void tt_counts_settle(struct tt_tree *tree)
{
    if (!__atomic_load_n(&event_count, __ATOMIC_ACQUIRE) || tree->current == &tree->root)
        return;
    struct reading reading;
    take(&reading);
    for (struct tt_path *path = tree->current; path != &tree->root; path = path->parent)
        if (path != &tree->overflow && counts_of(path))
            add(path->counts, &reading);
}
