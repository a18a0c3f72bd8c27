/* The digest's records for tables that have merged records.
 *
 * A merged record no longer tells what each process or host did, so those figures cannot be summed
 * up again from the body. They are carried over from the digest that they were made for, and
 * brought up to date process by process. */
#ifndef TT_CARRIED_TOTALS_H
#define TT_CARRIED_TOTALS_H

#include "runtime/common/merge/name_selection.h"
#include "runtime/common/recovery/part/process.h"

/* Starts from the earlier log's digest, which may be NULL. Names are left out unless `by_name`. */
struct tt_set *tt_carried_create(const struct tt_set *merged, const struct tt_set *digest,
                                 bool by_name);
/* Adds a process, or with `revise` replaces what was logged of it. */
void tt_carried_add(struct tt_set *carried, const struct tt_process *process, bool revise,
                    const struct tt_name_selection *selection);
/* Replaces the summary's own totals by the carried ones. */
void tt_carried_apply(struct tt_set *summary, struct tt_set *carried, const struct tt_set *digest);

#endif
