/* Names and records: the part of <telltale/module.h> that finds them in the arena. */
#ifndef TT_RECORDS_H
#define TT_RECORDS_H

#include "runtime/common/format/run_tables.h"

/* The process's record of that name in one of the core's own tables. Never NULL. */
void *tt_core_record(const struct telltale_table *table, const char *name);
/* The same for a thread's own record. */
void *tt_core_thread_record(struct telltale_thread *thread, const struct telltale_table *table,
                            telltale_name name);
/* Leaves such a record out of the log. */
void tt_core_record_discard(void *record);

/* The module's record in the table "modules". NULL if it has none yet and may not `allocate`. */
struct tt_module_record *tt_module_status(const struct telltale_module *module, bool allocate);
enum tt_module_trouble { TT_MODULE_OVERFLOWED, TT_MODULE_DROPPED, TT_MODULE_INCOMPLETE };
/* Notes it in that record, for the module of that index. */
void tt_report_trouble(int module, enum tt_module_trouble trouble);

/* A sum that changes with every call that is recorded. */
uint64_t tt_records_fingerprint(void);

/* In the child of a fork: the records count from 0 again. */
void tt_records_forked(void);

#endif
