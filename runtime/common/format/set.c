#include "runtime/common/format/set.h"

#include <stdlib.h>
#include <string.h>

/* Takes over the caller's hold on the pool. */
static struct tt_set *create_in(struct tt_pool *pool)
{
    struct tt_set *set = pool ? calloc(1, sizeof *set) : NULL;
    if (set)
        set->pool = pool;
    else
        tt_pool_release(pool);
    return set;
}

struct tt_set *tt_set_create(void)
{
    return create_in(tt_pool_create());
}

struct tt_set *tt_set_create_beside(const struct tt_set *other)
{
    return other ? create_in(tt_pool_hold(other->pool)) : NULL;
}

void tt_set_destroy(struct tt_set *set)
{
    if (!set)
        return;
    for (struct tt_table *table = set->tables; table; table = table->next) {
        free(table->records);
        tt_index_free(&table->by_name);
        tt_schema_release(table->schema);
    }
    tt_pool_release(set->pool);
    free(set);
}

static void *fail(struct tt_set *set)
{
    set->failed = true;
    return NULL;
}

static void *allocate(struct tt_set *set, size_t size)
{
    void *memory = tt_pool_allocate(set->pool, size);
    set->memory = tt_pool_size(set->pool);
    return memory ? memory : fail(set);
}

const char *tt_set_text(struct tt_set *set, const char *text)
{
    if (!set || !text)
        return NULL;
    const char *copy = tt_pool_text(set->pool, text);
    set->memory = tt_pool_size(set->pool);
    return copy ? copy : fail(set);
}

/* ---- Tables ---- */

struct tt_table *tt_set_find(const struct tt_set *set, uint64_t key, bool digest)
{
    struct tt_table *table = set ? set->tables : NULL;
    while (table && (table->schema->key != key || !table->schema->base == digest))
        table = table->next;
    return table;
}

struct tt_schema *tt_set_hold_schema(const struct tt_set *set, const void *stored, size_t size)
{
    for (const struct tt_table *each = set ? set->tables : NULL; each; each = each->next)
        if (each->schema->stored_size == size && memcmp(each->schema->stored, stored, size) == 0)
            return tt_schema_hold(each->schema->base ? each->schema->base : each->schema);
    return NULL;
}

struct tt_table *tt_set_find_named(const struct tt_set *set, const char *module, const char *name,
                                   bool digest)
{
    for (struct tt_table *table = set ? set->tables : NULL; table; table = table->next) {
        const struct telltale_schema *schema = &table->schema->public;
        if (!table->schema->base != digest && strcmp(schema->module, module) == 0 &&
            (!name || strcmp(schema->name, name) == 0))
            return table;
    }
    return NULL;
}

struct tt_table *tt_set_table(struct tt_set *set, struct tt_schema *schema)
{
    if (!set || !schema)
        return set ? fail(set) : NULL;
    struct tt_table *table = tt_set_find(set, schema->key, schema->base);
    if (table) {
        /* Keys are hashes, and what a file holds may have been made to collide. */
        const struct tt_schema *known = table->schema;
        bool same = known == schema || (known->stored_size == schema->stored_size &&
                                        !memcmp(known->stored, schema->stored, known->stored_size));
        return same ? table : fail(set);
    }
    table = allocate(set, sizeof *table);
    if (!table)
        return NULL;
    *table = (struct tt_table){.set = set, .schema = tt_schema_hold(schema)};
    struct tt_table **end = &set->tables;
    while (*end)
        end = &(*end)->next;
    return *end = table;
}

/* ---- Records ---- */

static bool make_room(struct tt_table *table)
{
    if (table->count < table->capacity)
        return true;
    size_t capacity = 2 * table->capacity + 16;
    struct telltale_record **records = realloc(table->records, capacity * sizeof(void *));
    if (!records)
        return fail(table->set);
    table->records = records;
    table->capacity = capacity;
    return true;
}

/* Its values are yet to be set. */
static struct telltale_record *add_record(struct tt_table *table, const char *name)
{
    if (!table || !make_room(table))
        return NULL;
    size_t size = table->schema->public.column_count * sizeof(union telltale_value);
    name = tt_set_text(table->set, name ? name : "");
    struct telltale_record *record = name ? allocate(table->set, sizeof *record + size) : NULL;
    if (!record)
        return NULL;
    *record = (struct telltale_record){
        .schema = &table->schema->public,
        .processes = 1,
        .name = name,
        .values = (union telltale_value *)(record + 1),
    };
    return table->records[table->count++] = record;
}

struct telltale_record *tt_table_add(struct tt_table *table, const char *name)
{
    struct telltale_record *record = add_record(table, name);
    if (record)
        memset(record->values, 0, record->schema->column_count * sizeof *record->values);
    return record;
}

bool tt_set_allocate_wide(struct tt_set *set, struct telltale_record *record)
{
    size_t size = record->schema->column_count * sizeof *record->wide;
    record->wide = tt_pool_allocate(set->pool, size);
    set->memory = tt_pool_size(set->pool);
    set->failed |= !record->wide;
    return record->wide && memset(record->wide, 0, size);
}

struct telltale_record *tt_table_copy(struct tt_table *table, const struct telltale_record *record)
{
    struct telltale_record *copy = record ? add_record(table, record->name) : NULL;
    if (!copy)
        return NULL;
    copy->kind = record->kind;
    copy->rank = record->rank;
    copy->processes = record->processes;
    copy->host = tt_set_text(table->set, record->host);
    copy->foreign_id = record->foreign_id;
    const struct tt_schema *schema = tt_schema_of(record->schema);
    size_t given = schema->public.column_count, spread = copy->schema->column_count - given;
    memcpy(copy->values, record->values, given * sizeof *copy->values);
    memset(copy->values + given, 0, spread * sizeof *copy->values);
    if (record->wide && tt_set_allocate_wide(table->set, copy))
        memcpy(copy->wide, record->wide, record->schema->column_count * sizeof *copy->wide);
    TT_EACH_LISTED (column, schema, TT_TEXT_COLUMNS)
        copy->values[*column].text = tt_set_text(table->set, record->values[*column].text);
    return copy;
}

void tt_table_move(struct tt_table *table, struct tt_table *from, size_t index)
{
    if (!table || table->set->pool != from->set->pool || table->schema != from->schema)
        tt_table_copy(table, from->records[index]);
    else if (make_room(table))
        table->records[table->count++] = from->records[index];
    from->records[index] = NULL;
}

static bool same_record(const void *item, const void *key)
{
    const struct telltale_record *one = item, *other = key;
    return one->kind == other->kind &&
           (one->name == other->name || strcmp(one->name, other->name) == 0);
}

struct telltale_record *tt_table_find(struct tt_table *table, enum telltale_record_kind kind,
                                      const char *name)
{
    if (!table || !name)
        return NULL;
    for (; table->indexed < table->count; table->indexed++) {
        struct telltale_record *record = table->records[table->indexed];
        uint64_t hash = tt_index_hash(record->name) + record->kind;
        if (!tt_index_find(&table->by_name, hash, same_record, record) &&
            !tt_index_add(&table->by_name, hash, record))
            return fail(table->set);
    }
    const struct telltale_record key = {.kind = kind, .name = name};
    return tt_index_find(&table->by_name, tt_index_hash(name) + kind, same_record, &key);
}

void tt_table_compact(struct tt_table *table)
{
    if (!table)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++)
        if (table->records[i])
            table->records[kept++] = table->records[i];
    table->count = kept;
    table->indexed = 0;
    tt_index_free(&table->by_name);
}

struct ranked {
    struct telltale_record *record;
    size_t position;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked *one = left, *other = right;
    if (one->record->rank != other->record->rank)
        return one->record->rank < other->record->rank ? -1 : 1;
    return one->position < other->position ? -1 : 1;
}

void tt_table_sort_by_rank(struct tt_table *table)
{
    size_t sorted = 1;
    while (table && sorted < table->count &&
           table->records[sorted - 1]->rank <= table->records[sorted]->rank)
        sorted++;
    if (!table || sorted >= table->count)
        return;
    struct ranked *order = malloc(table->count * sizeof *order);
    if (!order) {
        fail(table->set);
        return;
    }
    for (size_t i = 0; i < table->count; i++)
        order[i] = (struct ranked){table->records[i], i};
    qsort(order, table->count, sizeof *order, compare_ranks);
    for (size_t i = 0; i < table->count; i++)
        table->records[i] = order[i].record;
    free(order);
    tt_table_compact(table);
}

void tt_set_append(struct tt_set *set, const struct tt_set *from)
{
    if (set && (!from || from->failed))
        fail(set);
    for (const struct tt_table *table = from ? from->tables : NULL; table; table = table->next) {
        struct tt_table *into = tt_set_table(set, table->schema);
        for (size_t i = 0; i < table->count; i++)
            tt_table_copy(into, table->records[i]);
    }
}
