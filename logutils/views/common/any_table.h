/* Showing a table of any module, such as a plugin's, by its counters' units and roles. */
#ifndef TT_ANY_TABLE_H
#define TT_ANY_TABLE_H

#include "logutils/analysis/lookup.h"
#include "logutils/util/output.h"

enum { TT_MOST_SHOWN_COLUMNS = 12 };

struct tt_any_table {
    const struct telltale_schema *schema;
    const struct telltale_record *total; /* NULL where there is none, or names hold one another */
    struct tt_walk names;
    int columns[TT_MOST_SHOWN_COLUMNS];
    size_t column_count;
};

/* Describes any table. Returns false if it has nothing to show. */
bool tt_any_table_of(struct telltale_log *log, const struct telltale_schema *schema,
                     struct tt_any_table *table);
void tt_report_table(struct tt_output *out, const struct tt_any_table *table);

#endif
