/* Names and records: the part of <telltale/module.h> that finds them in the arena. */
#ifndef TT_RECORDS_H
#define TT_RECORDS_H

#include <telltale/module.h>

/* The process's record of that name in one of the core's own tables. Never NULL. */
void *tt_core_record(const struct telltale_table *table, const char *name);
/* The same for a thread's own record. */
void *tt_core_thread_record(struct telltale_thread *thread, const struct telltale_table *table,
                            telltale_name name);
/* Leaves such a record out of the log. */
void tt_core_record_discard(void *record);

/* A sum that changes with every call that is recorded. */
uint64_t tt_records_fingerprint(void);

/* In the child of a fork: the records count from 0 again. */
void tt_records_forked(void);

#endif
