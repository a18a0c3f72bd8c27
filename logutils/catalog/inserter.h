/* Adding rows to a table many at a time, which spares SQLite most of its work for each. */
#ifndef TT_INSERTER_H
#define TT_INSERTER_H

#include "logutils/catalog/cells.h"
#include "logutils/catalog/database.h"
#include "logutils/catalog/schema.h"

enum { TT_INSERTER_ROWS = 16, TT_WIDEST_PART = 32 };

struct tt_inserter {
    struct tt_catalog *catalog;
    sqlite3_stmt *add_one, *add_many;
    int width, rows;
    struct tt_cell cells[TT_INSERTER_ROWS * TT_WIDEST_PART];
};

void tt_inserter_prepare(struct tt_inserter *inserter, struct tt_catalog *catalog,
                         const struct tt_part_table *table);
/* The `width` cells of a new row, to be filled at once. Their texts must last until the flush. */
struct tt_cell *tt_inserter_add(struct tt_inserter *inserter);
void tt_inserter_flush(struct tt_inserter *inserter);

#endif
