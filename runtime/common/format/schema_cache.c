#include "runtime/common/format/schema_cache.h"

#include <stdlib.h>
#include <string.h>

/* These bound its memory, and the time that a search of it takes. */
enum { MOST_TABLES = 96, MOST_COLUMNS = 1024, MOST_BLOCKS = 64, LARGEST_BLOCK = 64 << 10 };

struct block {
    struct tt_block_header header;
    struct tt_buffer stored;
    struct tt_set *tables;
};

struct tt_schema_cache {
    struct tt_set *tables;
    struct block blocks[MOST_BLOCKS];
    size_t blocks_added; /* a new one takes the place of the oldest */
};

struct tt_schema_cache *tt_schema_cache_create(void)
{
    struct tt_schema_cache *cache = calloc(1, sizeof *cache);
    if (cache && (cache->tables = tt_set_create()))
        return cache;
    free(cache);
    return NULL;
}

static void forget(struct block *block)
{
    tt_buffer_free(&block->stored);
    tt_set_destroy(block->tables);
    *block = (struct block){0};
}

void tt_schema_cache_destroy(struct tt_schema_cache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        forget(&cache->blocks[i]);
    tt_set_destroy(cache->tables);
    free(cache);
}

const struct tt_set *tt_schema_cache_tables(const struct tt_schema_cache *cache)
{
    return cache ? cache->tables : NULL;
}

void tt_schema_cache_add_tables(struct tt_schema_cache *cache, const struct tt_set *digest)
{
    if (!cache)
        return;
    size_t count = 0;
    for (const struct tt_table *table = cache->tables->tables; table; table = table->next)
        count++;
    for (struct tt_table *table = digest->tables; table && count < MOST_TABLES; table = table->next)
        if (!table->schema->base && table->schema->public.column_count <= MOST_COLUMNS &&
            !tt_set_find(cache->tables, table->schema->key, false))
            count += tt_set_table(cache->tables, table->schema) != NULL;
}

struct tt_schema *tt_schema_cache_schema(const struct tt_schema_cache *cache, const char *module,
                                         uint32_t module_version,
                                         const struct telltale_table *table,
                                         struct telltale_error *error)
{
    struct tt_buffer stored = {0};
    if (cache)
        tt_schema_store(&stored, module, module_version, table);
    struct tt_schema *schema = stored.size && !stored.failed
                                   ? tt_set_hold_schema(cache->tables, stored.data, stored.size)
                                   : NULL;
    tt_buffer_free(&stored);
    return schema ? schema : tt_schema_create(module, module_version, table, error);
}

const struct tt_set *tt_schema_cache_block(const struct tt_schema_cache *cache,
                                           const struct tt_block_header *header, const void *stored)
{
    for (size_t i = 0; cache && i < MOST_BLOCKS && i < cache->blocks_added; i++) {
        const struct block *block = &cache->blocks[i];
        if (block->header.checksum == header->checksum && block->header.codec == header->codec &&
            block->header.raw_size == header->raw_size && block->tables &&
            block->stored.size == header->stored_size &&
            memcmp(block->stored.data, stored, header->stored_size) == 0)
            return block->tables;
    }
    return NULL;
}

void tt_schema_cache_add_block(struct tt_schema_cache *cache, const struct tt_block_header *header,
                               const void *stored, const struct tt_set *tables)
{
    if (!cache || !tables->tables || header->raw_size > LARGEST_BLOCK ||
        header->stored_size > LARGEST_BLOCK)
        return;
    /* Only schemas that are kept anyway, so that a block adds little memory. */
    tt_schema_cache_add_tables(cache, tables);
    for (const struct tt_table *table = tables->tables; table; table = table->next) {
        const struct tt_table *kept = tt_set_find(cache->tables, table->schema->key, false);
        if (table->count || !kept || kept->schema != table->schema)
            return;
    }
    struct block *block = &cache->blocks[cache->blocks_added++ % MOST_BLOCKS];
    forget(block);
    block->header = *header;
    tt_put_bytes(&block->stored, stored, header->stored_size);
    tt_set_append(block->tables = tt_set_create(), tables);
    if (block->stored.failed || !block->tables || block->tables->failed)
        forget(block);
}
