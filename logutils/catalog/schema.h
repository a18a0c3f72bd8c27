/* The catalog's tables: see docs/catalog-schema.md. */
#ifndef TT_CATALOG_SCHEMA_H
#define TT_CATALOG_SCHEMA_H

#include "logutils/catalog/columns.h"
#include "logutils/catalog/database.h"

enum { TT_OLDEST_CATALOG_VERSION = 2, TT_CATALOG_VERSION = 3 };

/* Version 2 knew no run's end but its last sign of life. These are the columns that it lacks. */
#define TT_WAS_CUT_SHORT "(ending IN ('killed', 'aborted')) IS TRUE"
#define TT_LATER_COLUMNS \
    ", " TT_WAS_CUT_SHORT " AS end_is_open, NULL AS command_signal, NULL AS command_status"

struct tt_part_table {
    const char *name, *key;
    const char *columns; /* as in CREATE TABLE, each after a comma */
    const char *marks;   /* ", ?" for each */
};
extern const struct tt_part_table tt_part_tables[TT_PART_COUNT], tt_runs_table;

/* Creates them in an empty database. */
void tt_schema_lay_out(struct tt_catalog *catalog);
/* Makes those of version 2 into today's. */
void tt_schema_upgrade(struct tt_catalog *catalog);

#endif
