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

struct tt_familiar {
    struct tt_set *tables;
    struct block blocks[MOST_BLOCKS];
    size_t blocks_added; /* a new one takes the place of the oldest */
};

struct tt_familiar *tt_familiar_create(void)
{
    struct tt_familiar *familiar = calloc(1, sizeof *familiar);
    if (familiar && (familiar->tables = tt_set_create()))
        return familiar;
    free(familiar);
    return NULL;
}

static void forget(struct block *block)
{
    tt_buffer_free(&block->stored);
    tt_set_destroy(block->tables);
    *block = (struct block){0};
}

void tt_familiar_destroy(struct tt_familiar *familiar)
{
    if (!familiar)
        return;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        forget(&familiar->blocks[i]);
    tt_set_destroy(familiar->tables);
    free(familiar);
}

const struct tt_set *tt_familiar_tables(const struct tt_familiar *familiar)
{
    return familiar ? familiar->tables : NULL;
}

void tt_familiar_add_tables(struct tt_familiar *familiar, const struct tt_set *digest)
{
    if (!familiar)
        return;
    size_t count = 0;
    for (const struct tt_table *table = familiar->tables->tables; table; table = table->next)
        count++;
    for (struct tt_table *table = digest->tables; table && count < MOST_TABLES; table = table->next)
        if (!table->schema->base && table->schema->public.column_count <= MOST_COLUMNS &&
            !tt_set_find(familiar->tables, table->schema->key, false))
            count += tt_set_table(familiar->tables, table->schema) != NULL;
}

struct tt_schema *tt_familiar_schema(const struct tt_familiar *familiar, const char *module,
                                     uint32_t module_version, const struct telltale_table *table,
                                     struct telltale_error *error)
{
    struct tt_buffer stored = {0};
    if (familiar)
        tt_schema_store(&stored, module, module_version, table);
    struct tt_schema *schema = stored.size && !stored.failed
                                   ? tt_set_hold_schema(familiar->tables, stored.data, stored.size)
                                   : NULL;
    tt_buffer_free(&stored);
    return schema ? schema : tt_schema_create(module, module_version, table, error);
}

const struct tt_set *tt_familiar_block(const struct tt_familiar *familiar,
                                       const struct tt_block_header *header, const void *stored)
{
    for (size_t i = 0; familiar && i < MOST_BLOCKS && i < familiar->blocks_added; i++) {
        const struct block *block = &familiar->blocks[i];
        if (block->header.checksum == header->checksum && block->header.codec == header->codec &&
            block->header.raw_size == header->raw_size && block->tables &&
            block->stored.size == header->stored_size &&
            memcmp(block->stored.data, stored, header->stored_size) == 0)
            return block->tables;
    }
    return NULL;
}

void tt_familiar_add_block(struct tt_familiar *familiar, const struct tt_block_header *header,
                           const void *stored, const struct tt_set *tables)
{
    if (!familiar || !tables->tables || header->raw_size > LARGEST_BLOCK ||
        header->stored_size > LARGEST_BLOCK)
        return;
    /* Only schemas that are kept anyway, so that a block adds little memory. */
    tt_familiar_add_tables(familiar, tables);
    for (const struct tt_table *table = tables->tables; table; table = table->next) {
        const struct tt_table *kept = tt_set_find(familiar->tables, table->schema->key, false);
        if (table->count || !kept || kept->schema != table->schema)
            return;
    }
    struct block *block = &familiar->blocks[familiar->blocks_added++ % MOST_BLOCKS];
    forget(block);
    block->header = *header;
    tt_put_bytes(&block->stored, stored, header->stored_size);
    tt_set_append(block->tables = tt_set_create(), tables);
    if (block->stored.failed || !block->tables || block->tables->failed)
        forget(block);
}
