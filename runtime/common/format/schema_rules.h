/* The part of making a schema that concerns its merge rules. */
#ifndef TT_SCHEMA_RULES_H
#define TT_SCHEMA_RULES_H

#include "runtime/common/format/schema_types.h"

/* Resolves the names by which counters refer to each other, and checks each rule, so that no
 * merge can step outside a record or take a number for a text. */
bool tt_resolve_rules(struct tt_schema *schema, struct telltale_error *error);

/* Gives a shallow copy of `digest->base` rules and columns of its own, with the spreads added. */
bool tt_add_spread_rules(struct tt_schema *digest);

/* Makes the schema's lists, in one allocation that starts with the first. */
bool tt_make_lists(struct tt_schema *schema);

#endif
