/* The layers that the tools know without being told. Logs of release 0.1.0 and of Darshan declare
 * no layers, and no log declares those of a module that was off. */
#ifndef TT_STANDARD_LAYERS_H
#define TT_STANDARD_LAYERS_H

#include "logutils/analysis/layer.h"

/* A trace names this as the layer of regions. */
#define TT_REGION_LAYER "REGIONS"

/* Adds them all, whether or not they were on. */
void tt_add_standard_layers(struct tt_layers *layers, struct telltale_log *log);

/* The rest is for logs that declare no layers. */
void tt_nest_standard_layers(struct tt_layers *layers, struct telltale_log *log);
/* The name of the layer that a function belongs to. */
const char *tt_standard_layer_of(const char *function);
/* The name of the layer that has that number in TRACE_LAYER, or NULL. */
const char *tt_standard_trace_layer(int64_t number);
/* Seconds of I/O within which the log may have counted communication calls too, or NaN. */
double tt_io_time_over_communication(const struct tt_layers *layers, struct telltale_log *log);

#endif
