/* The manual's pages on settings and counters, in Markdown, made from the tables themselves. */
#ifndef TT_REFERENCE_H
#define TT_REFERENCE_H

#include <telltale/module.h>

#include "logutils/util/output.h"

void tt_print_settings_page(struct tt_output *out, const struct telltale_module *const *modules);
void tt_print_counters_page(struct tt_output *out, const struct telltale_module *const *modules);

#endif
