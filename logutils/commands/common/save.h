/* Saving what a command makes of logs, such as a page or a trace. */
#ifndef TT_SAVE_H
#define TT_SAVE_H

#include <limits.h>

#include "logutils/util/output.h"

typedef void tt_write_output(struct tt_output *out, void *context);

/* Writes through `write` to `path`, whole or not at all; "-" is standard output. The file is as
 * private as a log, and never replaces one. Says why it failed, and returns an exit status. */
int tt_save(const char *path, tt_write_output *write, void *context);

/* The log's name with another ending, and without its folder. */
void tt_name_after_log(char path[PATH_MAX], const char *log, const char *ending);

#endif
