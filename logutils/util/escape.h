/* Printing text that a user chose, so that it stays text wherever it goes. */
#ifndef TT_ESCAPE_H
#define TT_ESCAPE_H

#include "logutils/util/output.h"
#include "runtime/common/base/utf8.h"

/* For a terminal or a tab-separated column: \t, \n, \r and \\, and \xHH for each byte of another
 * control character or of invalid UTF-8. NULL prints nothing. */
void tt_print_escaped(struct tt_output *out, const char *text);

/* A CSV field: nothing for NULL, and "" for an empty text. What a spreadsheet would take for a
 * formula gets an apostrophe in front. Tabs and line ends stay, in quotes; other control
 * characters and invalid UTF-8 become \xHH. */
void tt_print_csv(struct tt_output *out, const char *text);

/* A JSON string, or null. A byte HH of invalid UTF-8 becomes \udcHH, from which Python's
 * os.fsencode gives the byte back. */
void tt_print_json(struct tt_output *out, const char *text);

#endif
