/* Tables that have no view of their own, such as a plugin's. Units and roles say what to show. */
#ifndef TT_OTHER_TABLES_H
#define TT_OTHER_TABLES_H

#include "logutils/analysis/lookup.h"

enum { TT_MOST_SHOWN_COLUMNS = 12 };

struct tt_other_table {
    const struct telltale_schema *schema;
    const struct telltale_record *total; /* NULL where there is none, or names hold one another */
    struct tt_walk names;
    int columns[TT_MOST_SHOWN_COLUMNS];
    size_t column_count;
    size_t next; /* the index of the log's next table */
};

/* Describes any table. Returns false if it has nothing to show. */
bool tt_other_table_of(struct telltale_log *log, const struct telltale_schema *schema,
                       struct tt_other_table *table);
/* Start with zeros: `while (tt_next_other_table(log, &table))`. */
bool tt_next_other_table(struct telltale_log *log, struct tt_other_table *table);

#endif
