/* The I/O modules as layers, of which one may lie beneath another. */
#ifndef TT_LAYERS_H
#define TT_LAYERS_H

#include "logutils/analysis/profile.h"

struct tt_layer {
    const char *module;
    const char *prefix; /* of its counters */
};
extern const struct tt_layer tt_layers[TT_IO_LAYERS];

/* A counter of that layer, by its name without the prefix. */
double tt_layer_number(const struct telltale_record *record, enum tt_io_layer layer,
                       const char *counter);

/* The process with the most time in a layer. Where ranks were merged before the digest was made,
 * time and bytes are lower bounds, and the rank may be -1. */
struct tt_busiest {
    double time, bytes;
    int32_t rank;
};
struct tt_busiest tt_busiest_in(const struct tt_profile *profile, enum tt_io_layer layer);

/* A file of the digest, in the topmost layer that used it. */
struct tt_layered_file {
    const struct telltale_record *record;
    enum tt_io_layer layer;
};
/* Stores those with the most time first, and returns how many. */
size_t tt_heaviest_files(const struct tt_profile *profile, struct tt_layered_file *files,
                         size_t most);

/* Sets the profile's `io`, and the I/O part of its `time`. */
void tt_measure_io(struct tt_profile *profile);

#endif
