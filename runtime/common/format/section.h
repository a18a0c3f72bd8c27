/* Sections: a table's schema, or some of its records stored column by column. They fill the
 * blocks of a log, and carry sets between ranks. */
#ifndef TT_SECTION_H
#define TT_SECTION_H

#include "runtime/common/format/set.h"

enum tt_section_kind { TT_SECTION_SCHEMA = 1, TT_SECTION_RECORDS = 2 };

enum tt_section_flag {
    TT_SECTION_DIGEST = 1,  /* the records have the digest's schema */
    TT_SECTION_BY_NAME = 2, /* they were in order of rank, and are stored in order of name */
};

/* The columns that come before a record's values. */
enum tt_attribute {
    TT_ATTRIBUTE_KIND,
    TT_ATTRIBUTE_RANK,
    TT_ATTRIBUTE_PROCESSES,
    TT_ATTRIBUTE_HOST,
    TT_ATTRIBUTE_NAME,
    TT_ATTRIBUTE_FOREIGN_ID,
    TT_ATTRIBUTES
};

/* The limits of one section, which bound a reader's memory. */
enum { TT_MOST_SECTION_VALUES = 1 << 19, TT_MOST_SECTION_TEXT = 16 << 20 };
/* The limits of a set that is read from a file. */
enum { TT_MOST_TABLES = 1024, TT_MOST_SET_COLUMNS = 1 << 18 };

/* A table and its digest share one stored schema, which the first of them states. */
bool tt_table_states_schema(const struct tt_table *table);
void tt_put_schema_section(struct tt_buffer *out, const struct tt_schema *schema);
/* Writes as many of the table's records from `first` on as one section takes. Returns how many. */
size_t tt_put_records_section(struct tt_buffer *out, const struct tt_table *table, size_t first);
/* Writes all schemas and records. */
void tt_put_set(struct tt_buffer *out, const struct tt_set *set);

/* Adds the table of a stored schema to `set`. It shares the schema of `known` if that has it. */
struct tt_table *tt_get_schema(struct tt_input input, struct tt_set *set,
                               const struct tt_set *known, struct telltale_error *error);
/* Adds the sections' tables and records to `set`, until it holds `most_memory` bytes. Records need
 * their schema in the set, or in `known`, which may be NULL. Trusts nothing. */
bool tt_get_sections(struct tt_input input, struct tt_set *set, const struct tt_set *known,
                     size_t most_memory, struct telltale_error *error);
/* The same, but each record only passes through `visit`, in any order, and takes no memory. */
typedef void tt_record_visitor(const struct telltale_record *record, void *context);
bool tt_visit_sections(struct tt_input input, struct tt_set *set, const struct tt_set *known,
                       tt_record_visitor *visit, void *context);

#endif
