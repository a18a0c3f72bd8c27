/* What one thread keeps from log to log. The logs of a site have much the same schemas, and
 * expanding and parsing those is the greater part of opening one. NULL keeps nothing. */
#ifndef TT_FAMILIAR_H
#define TT_FAMILIAR_H

#include "runtime/common/format/container.h"
#include "runtime/common/format/set.h"

struct tt_familiar;

struct tt_familiar *tt_familiar_create(void);
void tt_familiar_destroy(struct tt_familiar *familiar);

/* Tables without records, whose schemas a log may share; or NULL. */
const struct tt_set *tt_familiar_tables(const struct tt_familiar *familiar);
void tt_familiar_add_tables(struct tt_familiar *familiar, const struct tt_set *digest);
/* As tt_schema_create, but it gives a familiar one again. */
struct tt_schema *tt_familiar_schema(const struct tt_familiar *familiar, const char *module,
                                     uint32_t module_version, const struct telltale_table *table,
                                     struct telltale_error *error);

/* The tables that a block with this very header and these bytes described, or NULL. */
const struct tt_set *tt_familiar_block(const struct tt_familiar *familiar,
                                       const struct tt_block_header *header, const void *stored);
/* Keeps a sound block, unless `tables`, which is all that it held, has records or is large. */
void tt_familiar_add_block(struct tt_familiar *familiar, const struct tt_block_header *header,
                           const void *stored, const struct tt_set *tables);

#endif
