/* The events that this process counts, and the two ways of counting them. */
#ifndef TT_HW_EVENTS_H
#define TT_HW_EVENTS_H

#include <telltale/module.h>

#include "modules/lib/system/descriptors.h"
#include "modules/lib/system/perf.h"

enum { TT_MOST_EVENTS = 512, TT_LONGEST_EVENT = 127 };

extern struct telltale_module tt_hw_module;

struct tt_event {
    const char *name;
    bool listed;    /* it has a column of its own */
    bool node_wide; /* only the node's leader has it */
    bool rotates;   /* it may have to take turns in the processor's registers */
    bool gauge;     /* a level, such as power, and not a count */
    bool real;      /* PAPI gives it as a double */
    bool counting;

    /* As of the latest reading: */
    bool known, scaled;
    int64_t count; /* of an integer count */
    double amount; /* any count; of a gauge, its level times seconds */
    double level;  /* a gauge's mean */

    const struct tt_perf_kind *perf_kind; /* NULL if PAPI counts it */
    struct tt_kept descriptor;            /* perf's */
    int component, position;              /* PAPI's */
    int64_t first_bits;                   /* PAPI's first reading */
};

extern struct tt_events {
    struct tt_event list[TT_MOST_EVENTS];
    size_t count;
    double counted_time;   /* CPU seconds of the threads that perf follows, or 0 */
    bool main_thread_only; /* PAPI's processor events leave out other threads */
    bool with_children;    /* some events cannot follow threads without child processes */
    bool devices_ended;    /* of PAPI's components, only the processor's may still be used */
} tt_events;

#define TT_EACH_EVENT(event) \
    for (struct tt_event *event = tt_events.list; event < tt_events.list + tt_events.count; event++)

struct tt_event *tt_event_find(const char *name);
/* Whether the event is being counted, and fits a name or pattern. */
bool tt_event_matches(const struct tt_event *event, const char *pattern);
/* How many events do. */
size_t tt_events_matching(const char *pattern);

/* ---- Straight from perf_event_open ---- */

/* Returns NULL, or why the event cannot be counted. */
const char *tt_perf_add(struct tt_event *event);
void tt_perf_start(void);
/* Safe in a signal handler. */
void tt_perf_read(void);
void tt_perf_stop(void);

/* ---- Through PAPI, which the first of these calls loads ---- */

/* Whether a name such as "nvml:::..." shows that its component counts the whole node. */
bool tt_papi_names_node_event(const char *name);
/* Returns NULL, or why the event cannot be counted. Only the node's leader counts one that
 * proves to be node-wide. */
const char *tt_papi_add(struct tt_event *event);
/* Calls `visit` with each event name that fits a pattern such as "nvml:::*:power". */
void tt_papi_match(const char *pattern, void (*visit)(const char *name));
/* Why PAPI cannot be used, or NULL. */
const char *tt_papi_failure(void);
void tt_papi_start(void);
bool tt_papi_is_running(void);
void tt_papi_read(void);
void tt_papi_stop(void);
/* Lets go without a call to PAPI, which in a forked child would stop the parent's counters. */
void tt_papi_abandon(const char *reason);

#endif
