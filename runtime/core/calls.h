/* The steps of a wrapper that are not inline: entry in the rare cases, and call events. */
#ifndef TT_CALLS_H
#define TT_CALLS_H

#include <telltale/interpose.h>

/* Hold the core's lock. */
void tt_subscribe(const struct telltale_module *module);
void tt_unsubscribe(const struct telltale_module *module);

#endif
