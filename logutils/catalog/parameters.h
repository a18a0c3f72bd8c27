/* A query's parameters. Its comments may say what each takes: `top=N:` a whole number, `factor=X:`
 * any number, `by=time|calls:` one of those words. */
#ifndef TT_PARAMETERS_H
#define TT_PARAMETERS_H

#include <sqlite3.h>

/* Binds an operand NAME=VALUE to :NAME. Returns an exit status, and says what is wrong. */
int tt_bind_parameter(sqlite3_stmt *statement, const char *sql, const char *operand);

#endif
