/* A run as a list of named figures, so that runs can be set side by side. */
#ifndef TT_ITEMS_H
#define TT_ITEMS_H

#include "logutils/util/human.h"
#include "logutils/views/common/subject.h"

/* Items of the first kind add up to the run's length. Details lie within those. */
enum tt_item_kind {
    TT_ITEM_PART,
    TT_ITEM_DETAIL,
    TT_ITEM_FIGURE,
    TT_ITEM_SAMPLED_PATH,
    TT_ITEM_HEAP_PATH
};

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

/* What either run has, paired by name. A value is NaN where its run did not measure it, or its
 * digest may have left the name out. Free `items`. Ends the program if memory runs out. */
struct tt_items tt_items_of(const struct tt_profile *first, const struct tt_profile *second);
/* The call paths of one of the two kinds, if both runs have them: CPU seconds for each core, or
 * bytes at the high-water mark for each process. They are in order of their weight, which is the
 * second value less `expected` times the first. */
struct tt_items tt_path_items_of(struct tt_run_subject *first, struct tt_run_subject *second,
                                 enum tt_item_kind kind, double expected);
void tt_path_items_free(struct tt_items *items);
/* By kind, and then by the size of the weight, NaN last. */
void tt_items_sort(struct tt_items *items);

struct tt_item_label {
    char text[320];
};
struct tt_item_label tt_item_label(const struct tt_item *item);

#endif
