/* Marks: calls that no rank leaves before all have entered. From their times on each rank's own
 * clock, the tools work out how far the clocks are apart. */
#ifndef TT_TRACE_MARKS_H
#define TT_TRACE_MARKS_H

#include <telltale/module.h>

extern struct telltale_table tt_marks_table;

void tt_marks_start(void);
/* Takes any blocking collective that has returned. */
void tt_marks_consider(const struct telltale_call *call);
void tt_marks_roll_call(int64_t entered, int64_t left);

#endif
