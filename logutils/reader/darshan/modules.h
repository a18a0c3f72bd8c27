/* Darshan's modules: where each is in a log, and how its records become those of our tables. */
#ifndef TT_DARSHAN_MODULES_H
#define TT_DARSHAN_MODULES_H

#include "logutils/reader/darshan/container.h"
#include "runtime/common/format/schema.h"

struct tt_darshan_part;
struct tt_darshan_walk;

/* One table that a module's region gives. */
struct tt_darshan_view {
    /* Fills the walk's record. Returns false at the end, and when the walk's stream has failed. */
    bool (*next)(struct tt_darshan_walk *walk);
    /* The table is made by `describe`, or else is `table`, or else is that of the layout. */
    struct tt_schema *(*describe)(const struct tt_darshan_part *part, struct telltale_error *error);
    const struct telltale_table *table;
    bool summed_up; /* it has a digest, which a table that another one restates has not */
};

enum { TT_DARSHAN_MOST_VIEWS = 4 };

/* The code for modules whose records have one kind of shape. */
struct tt_darshan_family {
    /* Takes a region's next record, checks it, and notes in the part what the views need to know
     * beforehand. Returns as a view's `next` does. */
    bool (*survey)(struct tt_darshan_walk *walk);
    uint64_t most_ratio; /* of expanded to stored bytes */
    bool surveyed_late;  /* only when its records are asked for */
    struct tt_darshan_view views[TT_DARSHAN_MOST_VIEWS];
};

extern const struct tt_darshan_family tt_darshan_fixed, tt_darshan_lustre, tt_darshan_heatmap,
    tt_darshan_apmpi, tt_darshan_dxt;

struct tt_darshan_module {
    const char *name;
    uint8_t slots[TT_DARSHAN_ERAS];         /* 0 where it did not exist */
    uint32_t newest;                        /* its versions are 1 to this */
    const struct tt_darshan_family *family; /* or NULL, if its records are not specified */
    const struct tt_darshan_layout *layout; /* of fixed-size records */
};

/* Or NULL. */
const struct tt_darshan_module *tt_darshan_module_in(enum tt_darshan_era era, size_t slot);
const struct tt_darshan_module *tt_darshan_module_named(const char *name);

#endif
