/* What a run used of the machine. */
#ifndef TT_RESOURCES_H
#define TT_RESOURCES_H

#include "logutils/analysis/profile.h"

/* Sets the profile's memory, processor, network and energy. */
void tt_measure_resources(struct tt_profile *profile);

#endif
