/* The processor's precise event for loads, whose samples carry the data's address. */
#ifndef TT_HEAP_LOAD_EVENT_H
#define TT_HEAP_LOAD_EVENT_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* Sets the event's type, configuration and precision. Returns false if the kernel lists none. */
bool tt_find_load_event(struct perf_event_attr *attributes);

#endif
