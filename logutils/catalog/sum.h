/* A sum() for SQL that stays right past 64 bits, where SQLite's own fails. */
#ifndef TT_CATALOG_SUM_H
#define TT_CATALOG_SUM_H

#include <sqlite3.h>

/* Replaces sum() on this connection. A sum of integers that does not fit is given as a real. */
void tt_replace_sum(sqlite3 *db);

#endif
