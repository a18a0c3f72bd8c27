/* Saying in the log what an I/O module could not count. */
#ifndef TT_IO_GAP_H
#define TT_IO_GAP_H

#include <telltale/interpose.h>

/* Marks the module as incomplete, with that note, unless the thread is not being recorded. Safe
 * wherever a wrapper runs, and cheap from the second time on. */
void tt_io_gap(struct telltale_module *module, const char *note);
/* In the child of a fork, whose log has no such notes yet. */
void tt_io_gaps_forked(void);

#endif
