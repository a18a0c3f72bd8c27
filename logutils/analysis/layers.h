/* Reading a run's layers from its log, and adding them up by class. */
#ifndef TT_LAYERS_H
#define TT_LAYERS_H

#include "logutils/analysis/layer.h"

void tt_layers_of(struct telltale_log *log, struct tt_layers *layers);

struct tt_class_total {
    struct tt_amounts amounts; /* each counted once; NaN if none of the class's layers was on */
    bool estimated;
};
struct tt_class_total tt_class_total(const struct tt_layers *layers, enum tt_layer_class class);

/* The layer of a record of the table RUN inside. Never NULL. */
const struct tt_layer *tt_layer_of_open_call(const struct tt_layers *layers,
                                             const struct telltale_record *call);

#endif
