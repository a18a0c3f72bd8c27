/* The steps of a wrapper that are not inline: finding a call's parent, and ending a timed call. */
#ifndef TT_CALLS_H
#define TT_CALLS_H

#include <telltale/interpose.h>

/* As telltale_enter, in a module that is recording. */
bool tt_call_enter(struct telltale_call *call, const struct telltale_module *module,
                   struct telltale_layer_info *layer, struct telltale_function *function);

#endif
