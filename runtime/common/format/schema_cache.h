/* What one thread keeps from log to log. The logs of a site have much the same schemas, and
 * expanding and parsing those is the greater part of opening one. NULL keeps nothing. */
#ifndef TT_SCHEMA_CACHE_H
#define TT_SCHEMA_CACHE_H

#include "runtime/common/format/container.h"
#include "runtime/common/format/set.h"

struct tt_schema_cache;

struct tt_schema_cache *tt_schema_cache_create(void);
void tt_schema_cache_destroy(struct tt_schema_cache *cache);

/* Tables without records, whose schemas a log may share; or NULL. */
const struct tt_set *tt_schema_cache_tables(const struct tt_schema_cache *cache);
void tt_schema_cache_add_tables(struct tt_schema_cache *cache, const struct tt_set *digest);
/* As tt_schema_create, but it returns a cached schema if there is one. */
struct tt_schema *tt_schema_cache_schema(const struct tt_schema_cache *cache, const char *module,
                                         uint32_t module_version,
                                         const struct telltale_table *table,
                                         struct telltale_error *error);

/* The tables that a block with this very header and these bytes described, or NULL. */
const struct tt_set *tt_schema_cache_block(const struct tt_schema_cache *cache,
                                           const struct tt_block_header *header,
                                           const void *stored);
/* Keeps a sound block, unless `tables`, which is all that it held, has records or is large. */
void tt_schema_cache_add_block(struct tt_schema_cache *cache, const struct tt_block_header *header,
                               const void *stored, const struct tt_set *tables);

#endif
