/* A run as a list of named figures, so that runs can be set side by side. */
#ifndef TT_ITEMS_H
#define TT_ITEMS_H

#include "logutils/util/human.h"
#include "logutils/views/common/any_table.h"
#include "logutils/views/common/subject.h"

/* Items of the first kind add up to the run's length. Details lie within those. */
enum tt_item_kind { TT_ITEM_PART, TT_ITEM_DETAIL, TT_ITEM_FIGURE, TT_ITEM_PATH };

struct tt_item {
    enum tt_item_kind kind;
    const char *group;   /* "time", "run" or a module */
    const char *name;    /* of a part, function, file or other record */
    const char *counter; /* of a figure of a module's table; else "" */
    tt_humanize *humanize;
    double values[2]; /* parts and details: the average process's seconds */
    bool estimated;
    double weight; /* by which tt_items_sort orders */
};

struct tt_items {
    struct tt_item *items;
    size_t count, capacity;
};

/* Ends the program if memory runs out. */
void tt_items_add(struct tt_items *list, struct tt_item item);

/* By kind, and then by the size of the weight, NaN last. */
void tt_items_sort(struct tt_items *items);

struct tt_item_label {
    char text[320];
};
struct tt_item_label tt_item_label(const struct tt_item *item);

/* ---- Pairing two runs' figures by name ---- */

/* A value is NaN where its run did not measure it, or its digest may have left the name out. */
struct tt_pairing {
    struct tt_items list;
    const struct tt_profile *runs[2];
};

/* Adds the item, unless neither value is more than 0. By default it is in seconds. */
void tt_pair(struct tt_pairing *pairing, struct tt_item item);
/* A number of the two profiles. */
#define TT_PAIR_FIGURE(pairing, name, field, humanize) \
    tt_pair_figure(pairing, name, offsetof(struct tt_profile, field), humanize)
void tt_pair_figure(struct tt_pairing *pairing, const char *name, size_t offset,
                    tt_humanize *humanize);

void tt_pair_walks(const struct tt_pairing *pairing, const char *module, const char *name,
                   enum telltale_record_kind kind, struct tt_walk walks[2]);
/* Adds an item like `model` for each name: its counter, or without one its time. */
void tt_pair_names(struct tt_pairing *pairing, struct tt_walk walks[2], struct tt_item model);
/* Adds a table's times and other figures, by their roles. */
void tt_pair_table(struct tt_pairing *pairing, const struct tt_any_table *table);
void tt_pair_table_named(struct tt_pairing *pairing, const char *module, const char *name);

/* Calls `pair` once for each layer of either run. `layer` is one of `both`, with records if any. */
typedef void tt_pair_layer(struct tt_pairing *pairing, const struct tt_layer *layer,
                           const struct tt_layer *const both[2]);
void tt_pair_layers(struct tt_pairing *pairing, tt_pair_layer *pair);
void tt_pair_layer_names(struct tt_pairing *pairing, const struct tt_layer *const both[2],
                         struct tt_item model);

#endif
