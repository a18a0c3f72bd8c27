#include "modules/hw/events.h"

#include <fnmatch.h>
#include <string.h>

struct tt_events tt_events;

struct tt_event *tt_event_find(const char *name)
{
    TT_EACH_EVENT (event)
        if (!strcmp(event->name, name))
            return event;
    return NULL;
}

bool tt_event_matches(const struct tt_event *event, const char *pattern)
{
    return event->counting && fnmatch(pattern, event->name, 0) == 0;
}

size_t tt_events_matching(const char *pattern)
{
    size_t count = 0;
    TT_EACH_EVENT (event)
        count += tt_event_matches(event, pattern);
    return count;
}
