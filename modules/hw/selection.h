/* Turns TELLTALE_HW_EVENTS into the list of events. */
#ifndef TT_HW_SELECTION_H
#define TT_HW_SELECTION_H

/* Adds the default events, and those that a TELLTALE_HW_EVENTS value names. */
void tt_events_choose(const char *names);
/* In a forked child, adds again what can be. */
void tt_events_restart(void);

#endif
