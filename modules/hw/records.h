/* The HW module's tables: two of figures, and two with a column for each event that was named. */
#ifndef TT_HW_RECORDS_H
#define TT_HW_RECORDS_H

#include <telltale/module.h>

extern struct telltale_table tt_hw_process_table, tt_hw_node_table;

/* Once the events are chosen, adds their tables. */
void tt_hw_tables_create(void);
/* Finds this process's records, whose time starts now. */
void tt_hw_records_start(void);
/* Copies the latest reading into them. Safe in a signal handler. */
void tt_hw_records_update(void);

#endif
