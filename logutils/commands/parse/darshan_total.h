/* The totals of `parse --total` for a Darshan log, by darshan-parser's rules. These differ from a
 * digest's in small ways that a site's scripts may depend on. Where darshan-parser's sums would
 * pass 64 bits, these stay exact. */
#ifndef TT_DARSHAN_TOTAL_H
#define TT_DARSHAN_TOTAL_H

#include <telltale/log.h>

/* Whether darshan-parser sums this table up. */
bool tt_darshan_is_totalled(const struct telltale_schema *table);

struct tt_darshan_total;
/* For a table that is totalled, in a run that starts at `origin`. */
struct tt_darshan_total *tt_darshan_total_create(const struct telltale_schema *table,
                                                 int64_t origin);
void tt_darshan_total_add(struct tt_darshan_total *total, const struct telltale_record *record);
/* The total so far. Its texts are unavailable. */
const struct telltale_record *tt_darshan_total_record(struct tt_darshan_total *total);
void tt_darshan_total_destroy(struct tt_darshan_total *total);

#endif
