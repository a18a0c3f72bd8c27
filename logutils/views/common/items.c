/* A run as a list of named figures. */
#include "logutils/views/common/items.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/util/message.h"
#include "logutils/views/common/any_table.h"

struct pairing {
    struct tt_items list;
    const struct tt_profile *runs[2];
};

void tt_items_add(struct tt_items *list, struct tt_item item)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->items = tt_check_alloc(reallocarray(list->items, list->capacity, sizeof item));
    }
    list->items[list->count++] = item;
}

static void add(struct pairing *pairing, struct tt_item item)
{
    if (!(fabs(item.values[0]) > 0 || fabs(item.values[1]) > 0))
        return;
    item.counter = item.counter ? item.counter : "";
    item.humanize = item.humanize ? item.humanize : tt_human_seconds;
    tt_items_add(&pairing->list, item);
}

/* ---- Tables ---- */

/* A name that the digest lacks was not used, unless the digest is full. */
static double if_absent(struct tt_walk walk, const char *module)
{
    if (!walk.table)
        return tt_number(tt_module_state(walk.log, module), "MODULE_ON") > 0 ? 0 : NAN;
    uint32_t names = 0;
    while (tt_next(&walk))
        names++;
    return walk.table->scope == TELLTALE_SCOPE_RUN || names < walk.table->digest_names ? 0 : NAN;
}

/* Adds an item like `model` for each name: its counter, or without one its time. */
static void add_names(struct pairing *pairing, struct tt_walk walks[2], struct tt_item model)
{
    const double absent[] = {if_absent(walks[0], model.group), if_absent(walks[1], model.group)};
    for (int side = 0; side < 2; side++) {
        struct tt_walk walk = walks[side];
        for (const struct telltale_record *record; (record = tt_next(&walk));) {
            const struct telltale_record *pair[2];
            pair[side] = record;
            pair[!side] = tt_find(walks[!side], record->name);
            if (side == 1 && pair[0])
                continue;
            struct tt_item item = model;
            item.name = record->name;
            for (int i = 0; i < 2; i++) {
                item.values[i] = !pair[i] ? absent[i]
                                 : model.counter
                                     ? tt_number(pair[i], model.counter)
                                     : tt_time_of(pair[i]) / pairing->runs[i]->processes;
                item.estimated |= model.counter ? tt_is_estimate(pair[i], model.counter)
                                                : tt_role_is_estimate(pair[i], TELLTALE_ROLE_TIME);
            }
            add(pairing, item);
        }
    }
}

static void walks_of(const struct pairing *pairing, const char *module, const char *name,
                     enum telltale_record_kind kind, struct tt_walk walks[2])
{
    for (int i = 0; i < 2; i++) {
        struct telltale_log *log = pairing->runs[i]->log;
        walks[i] = (struct tt_walk){log, telltale_log_find_table(log, module, name), kind, 0};
    }
}

static void add_table(struct pairing *pairing, const struct tt_other_table *table)
{
    const struct telltale_schema *schema = table->schema;
    struct tt_walk names = table->names, walks[2];
    walks_of(pairing, schema->module, schema->name,
             tt_next(&names) ? names.kind : TELLTALE_RECORD_TOTAL, walks);
    bool timed = tt_role_column(schema, TELLTALE_ROLE_TIME) >= 0;
    if (timed)
        add_names(pairing, walks, (struct tt_item){TT_ITEM_DETAIL, .group = schema->module});
    for (size_t i = 0; i < table->column_count; i++) {
        const struct telltale_column *column = &schema->columns[table->columns[i]];
        if (column->counter->role != TELLTALE_ROLE_TIME)
            add_names(pairing, walks,
                      (struct tt_item){TT_ITEM_FIGURE, schema->module, NULL, column->name,
                                       .humanize = tt_human_for(column->counter->unit)});
    }
}

/* These have views of their own elsewhere, and are compared like any table. */
static void add_deeper_tables(struct pairing *pairing)
{
    static const struct {
        const char *module, *name;
    } tables[] = {
        {"REGIONS", "paths"}, {"PEERS", "peers"}, {"SYNC", "collectives"}, {"TRACE", "processes"}};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        struct tt_walk walks[2];
        walks_of(pairing, tables[i].module, tables[i].name, TELLTALE_RECORD_TOTAL, walks);
        const struct tt_walk *walk = walks[0].table ? &walks[0] : &walks[1];
        struct tt_other_table table = {0};
        if (walk->table && tt_other_table_of(walk->log, walk->table, &table))
            add_table(pairing, &table);
    }
}

static void add_files(struct pairing *pairing, const struct tt_layer *layer)
{
    struct tt_walk walks[2];
    bool has_files = false;
    for (int side = 0; side < 2; side++) {
        const struct tt_layer *own = tt_layer_named(&pairing->runs[side]->layers, layer->name);
        walks[side] = tt_walk_of(pairing->runs[side], &own->source, TELLTALE_RECORD_BY_NAME);
        has_files |= own->has_files;
    }
    if (has_files)
        add_names(pairing, walks, (struct tt_item){TT_ITEM_DETAIL, .group = layer->module});
}

static void add_tables(struct pairing *pairing)
{
    add_deeper_tables(pairing);
    for (int side = 0; side < 2; side++)
        TT_EACH_LAYER (layer, &pairing->runs[side]->layers)
            if (side == 0 || tt_layer_index(&pairing->runs[0]->layers, layer->name) < 0)
                add_files(pairing, layer);
    for (int side = 0; side < 2; side++)
        for (struct tt_other_table table = {0};
             tt_next_other_table(pairing->runs[side]->log, &table);)
            if (side == 0 || !telltale_log_find_table(pairing->runs[0]->log, table.schema->module,
                                                      table.schema->name))
                add_table(pairing, &table);
}

/* ---- The time split ---- */

/* MPI is split into its functions. What they leave is time in calls that never returned. */
static void add_functions(struct pairing *pairing, struct tt_item mpi)
{
    struct tt_walk walks[2];
    size_t first = pairing->list.count;
    walks_of(pairing, "MPI", "functions", TELLTALE_RECORD_BY_NAME, walks);
    add_names(pairing, walks, (struct tt_item){TT_ITEM_PART, .group = "MPI"});
    for (int side = 0; side < 2; side++) {
        const struct tt_profile *run = pairing->runs[side];
        double scale = fmin(tt_ratio(run->time.communication, tt_time_of(run->mpi.total)), 1);
        for (size_t i = first; i < pairing->list.count; i++)
            mpi.values[side] -= tt_or_zero(pairing->list.items[i].values[side] *= scale);
        mpi.values[side] = fabs(mpi.values[side]) < 1e-6 ? 0 : mpi.values[side];
    }
    mpi.name = "Other MPI";
    add(pairing, mpi);
}

static void add_parts(struct pairing *pairing)
{
    struct tt_time_part parts[2][TT_PARTS];
    tt_parts_of(pairing->runs[0], parts[0]);
    tt_parts_of(pairing->runs[1], parts[1]);
    for (int i = 0; i < TT_PARTS; i++) {
        struct tt_item item = {TT_ITEM_PART, "time", parts[0][i].label,
                               .values = {parts[0][i].seconds, parts[1][i].seconds},
                               .estimated = parts[0][i].estimated || parts[1][i].estimated};
        if (isnan(item.values[0]))
            item.name = parts[1][i].label;
        if (strcmp(parts[0][i].key, "mpi") == 0)
            add_functions(pairing, item);
        else
            add(pairing, item);
    }
}

static void add_figures(struct pairing *pairing)
{
#define FIGURE(field) offsetof(struct tt_profile, field)
    static const struct {
        const char *name;
        size_t offset;
        tt_humanize *humanize;
    } figures[] = {
        {"Load balance", FIGURE(efficiency.load_balance), tt_human_percent},
        {"Communication efficiency", FIGURE(efficiency.communication), tt_human_percent},
        {"Bytes read", FIGURE(io.bytes_read), tt_human_bytes},
        {"Bytes written", FIGURE(io.bytes_written), tt_human_bytes},
        {"I/O rate", FIGURE(io.rate), tt_human_rate},
        {"Peak memory", FIGURE(memory.peak), tt_human_bytes},
        {"Cores busy", FIGURE(processor.busy_cores), tt_human_number},
        {"Instructions per cycle", FIGURE(processor.instructions_per_cycle), tt_human_number},
        {"FLOP/s", FIGURE(processor.flop_rate), tt_human_flops},
        {"Energy", FIGURE(energy.joules), tt_human_joules},
    };
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        struct tt_item item = {TT_ITEM_FIGURE, "run", figures[i].name,
                               .humanize = figures[i].humanize};
        for (int side = 0; side < 2; side++)
            memcpy(&item.values[side], (const char *)pairing->runs[side] + figures[i].offset,
                   sizeof(double));
        add(pairing, item);
    }
    struct tt_walk walks[2];
    walks_of(pairing, "MPI", "functions", TELLTALE_RECORD_TOTAL, walks);
    add_names(
        pairing, walks,
        (struct tt_item){TT_ITEM_FIGURE, "MPI", NULL, "MPI_CALLS", .humanize = tt_human_number});
    add_names(pairing, walks,
              (struct tt_item){TT_ITEM_FIGURE, "MPI", NULL, "MPI_BYTES_SENT",
                               .humanize = tt_human_bytes});
}

struct tt_items tt_items_of(const struct tt_profile *first, const struct tt_profile *second)
{
    struct pairing pairing = {.runs = {first, second}};
    add_parts(&pairing);
    add_figures(&pairing);
    add_tables(&pairing);
    return pairing.list;
}

static int heavier_first(const void *left, const void *right)
{
    const struct tt_item *one = left, *other = right;
    double size = fmax(fabs(one->weight), -1), other_size = fmax(fabs(other->weight), -1);
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    return size != other_size ? (size < other_size) - (size > other_size)
                              : strcmp(one->name, other->name);
}

void tt_items_sort(struct tt_items *items)
{
    if (items->count)
        qsort(items->items, items->count, sizeof *items->items, heavier_first);
}

struct tt_item_label tt_item_label(const struct tt_item *item)
{
    struct tt_item_label label;
    const char *prefix = *item->counter                 ? item->counter
                         : item->kind == TT_ITEM_DETAIL ? item->group
                                                        : "";
    snprintf(label.text, sizeof label.text, "%.80s%s%s", prefix, *prefix && *item->name ? " " : "",
             tt_shorten(item->name, 48).text);
    return label;
}
