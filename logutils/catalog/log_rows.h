/* What the catalog keeps of a log, from its digest alone. */
#ifndef TT_LOG_ROWS_H
#define TT_LOG_ROWS_H

#include "runtime/common/format/schema_cache.h"

/* For each of the paths, appends to `rows` a cell with the reason why the log is bad; or a NULL
 * cell, its row of `runs`, each of its other rows behind its enum tt_part, and TT_PART_COUNT.
 * `cache` is the thread's, for tt_log_open_among. */
void tt_read_logs(const struct tt_buffer *paths, struct tt_schema_cache *cache,
                  struct tt_buffer *rows);

#endif
