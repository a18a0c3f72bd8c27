/* Storing a table's description, and making the checked schema from what was stored. */
#ifndef TT_SCHEMA_H
#define TT_SCHEMA_H

#include "runtime/common/base/bytes.h"
#include "runtime/common/format/schema_types.h"

/* Writes the stored form. With a fixed buffer it allocates nothing. */
void tt_schema_store(struct tt_buffer *out, const char *module, uint32_t module_version,
                     const struct telltale_table *table);
/* Checks a stored form, trusting nothing. */
struct tt_schema *tt_schema_parse(const void *stored, size_t size, struct telltale_error *error);
/* tt_schema_store, then tt_schema_parse. The schema keeps no pointer to its arguments. */
struct tt_schema *tt_schema_create(const char *module, uint32_t module_version,
                                   const struct telltale_table *table,
                                   struct telltale_error *error);

/* The schema of the table's digest records, which lives as long as the table's; or NULL. */
struct tt_schema *tt_schema_digest(struct tt_schema *schema);

struct tt_schema *tt_schema_hold(struct tt_schema *schema);
void tt_schema_release(struct tt_schema *schema);

#endif
