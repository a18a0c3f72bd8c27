/* A set of records in memory, table by table: a rank's, a group's, a digest, a block of a log.
 *
 * A set owns its records and their texts. When memory runs out, functions return NULL or do
 * nothing, and `failed` stays set; they also take the NULL of an earlier failure. */
#ifndef TT_SET_H
#define TT_SET_H

#include "runtime/common/base/index.h"
#include "runtime/common/base/pool.h"
#include "runtime/common/format/schema.h"

struct tt_table {
    struct tt_set *set;
    struct tt_table *next;
    struct tt_schema *schema;
    struct telltale_record **records;
    size_t count, capacity;
    struct tt_index by_name; /* of the first `indexed` records */
    size_t indexed;
};

struct tt_set {
    struct tt_table *tables; /* in the order in which they came */
    bool failed;
    size_t memory; /* bytes of records and texts in its pool, when it last added some */
    struct tt_pool *pool;
};

struct tt_set *tt_set_create(void);
/* An empty set in the other's pool, so that records move between the two without a copy. Their
 * memory is given back when both are gone. */
struct tt_set *tt_set_create_beside(const struct tt_set *other);
void tt_set_destroy(struct tt_set *set);

/* The set's one copy of a text. NULL gives NULL. */
const char *tt_set_text(struct tt_set *set, const char *text);
/* The set's table of that schema, added if it is new. */
struct tt_table *tt_set_table(struct tt_set *set, struct tt_schema *schema);
/* The table of that key, or its digest; or NULL. */
struct tt_table *tt_set_find(const struct tt_set *set, uint64_t key, bool digest);
/* A hold on the schema of the set's table that has this stored form; or NULL. */
struct tt_schema *tt_set_hold_schema(const struct tt_set *set, const void *stored, size_t size);
/* The first table of that module and name, or its digest; or NULL. */
struct tt_table *tt_set_find_named(const struct tt_set *set, const char *module, const char *name,
                                   bool digest);

/* Adds a record of zeros: plain, of rank 0 and one process. Set its texts through tt_set_text. */
struct telltale_record *tt_table_add(struct tt_table *table, const char *name);
/* Gives a record of the set a zeroed array for the values that pass 64 bits: see wide.h. */
bool tt_set_allocate_wide(struct tt_set *set, struct telltale_record *record);
/* Adds a copy of a record of this table, or of the table that this digest sums up. */
struct telltale_record *tt_table_copy(struct tt_table *table, const struct telltale_record *record);
/* Adds a record of another set's table, and leaves NULL in its place. */
void tt_table_move(struct tt_table *table, struct tt_table *from, size_t index);
/* The first record of that kind and name, or NULL. */
struct telltale_record *tt_table_find(struct tt_table *table, enum telltale_record_kind kind,
                                      const char *name);
/* Closes the gaps that NULL has left in `records`. Call it after reordering them too. */
void tt_table_compact(struct tt_table *table);
/* Orders the records by rank, and keeps the order within each. */
void tt_table_sort_by_rank(struct tt_table *table);

/* Adds a copy of every table and record of `from`. */
void tt_set_append(struct tt_set *set, const struct tt_set *from);

#endif
