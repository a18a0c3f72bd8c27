/* Events that are counted through PAPI, in one event set for each of its components. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "modules/hw/events.h"
#include "modules/hw/papi_library.h"
#include "modules/lib/system/files.h"
#include "modules/lib/system/meter.h"

enum { MOST_COMPONENTS = 64, MOST_DESCRIPTORS = 2 * TT_MOST_EVENTS };

/* Any other component counts the whole node. */
static const char process_components[] =
    " perf_event cuda rocm rocp_sdk intel_gpu topdown sde appio io example ";
/* Their events are levels, apart from energy, though PAPI does not mark them so. */
static const char sensor_components[] =
    " nvml rocm_smi amd_smi coretemp lmsensors sensors_ppc micpower host_micpower ";

static struct set {
    int handle, size;
    bool made, of_processor, multiplexed, running;
} sets[MOST_COMPONENTS];

static enum { UNTRIED, CHOOSING, RUNNING, OVER } state;
static const char *failure;
static struct tt_kept descriptors[MOST_DESCRIPTORS];
static size_t descriptor_count;
static double first_time, last_time;
static long long values[TT_MOST_EVENTS];
static struct tt_papi_event_info info;

static bool is_among(const char *words, const char *name, size_t length)
{
    char word[TT_LONGEST_EVENT + 3];
    snprintf(word, sizeof word, " %.*s ", (int)length, name);
    return strstr(words, word) != NULL;
}

bool tt_papi_names_node_event(const char *name)
{
    const char *end = strstr(name, ":::");
    return end && !is_among(process_components, name, (size_t)(end - name));
}

static bool ready(void)
{
    if (state == UNTRIED) {
        tt_reserve_low_descriptors();
        failure = tt_papi_load();
        state = failure ? OVER : CHOOSING;
        if (failure)
            tt_release_low_descriptors(NULL, 0);
    }
    return state == CHOOSING;
}

const char *tt_papi_failure(void)
{
    return failure;
}

static const char *explain(int error)
{
    static char reason[160];
    const char *text = tt_papi.strerror(error);
    snprintf(reason, sizeof reason, "PAPI knows it but cannot count it here (%s)",
             text ? text : "no reason given");
    return reason;
}

static const struct tt_papi_component *component_at(int index)
{
    return index >= 0 && index < MOST_COMPONENTS ? tt_papi.get_component_info(index) : NULL;
}

/* A component that is off has no events. That of the processor is off on one newer than PAPI. */
static const char *explain_unknown(const char *event)
{
    static char reason[320];
    char name[TT_LONGEST_EVENT + 1] = "perf_event";
    const char *end = strstr(event, ":::");
    if (end)
        snprintf(name, sizeof name, "%.*s", (int)(end - event), event);
    const struct tt_papi_component *component = component_at(tt_papi.get_component_index(name));
    if (!component || !component->disabled_reason[0])
        return "PAPI knows no such event here";
    snprintf(reason, sizeof reason, "PAPI has switched its %s component off (%.127s)", name,
             component->disabled_reason);
    return reason;
}

/* ---- Choosing ---- */

/* Multiplexing also leaves the events unpinned, so that they can share registers. It is for this
 * component only: for the others PAPI does it with a timer and a signal. */
static void prepare_processor_set(struct set *set)
{
    struct {
        int set, inherit;
        char rest[4096];
    } option = {.set = set->handle, .inherit = 1};
    if (tt_papi.set_opt(TT_PAPI_OPTION_INHERIT, &option) != TT_PAPI_OK)
        tt_events.main_thread_only = true;
    set->multiplexed = tt_papi.set_multiplex(set->handle) == TT_PAPI_OK;
}

static int make_set(int component, bool of_processor)
{
    struct set *set = &sets[component];
    set->handle = TT_PAPI_NO_SET;
    set->of_processor = of_processor;
    int error = tt_papi.create_eventset(&set->handle);
    if (!error)
        error = tt_papi.assign_eventset_component(set->handle, component);
    if (!error && of_processor)
        prepare_processor_set(set);
    set->made = !error;
    return error;
}

/* PAPI lists events that it cannot add, and adds some that it cannot start. */
static int probe(struct set *set, int code)
{
    int error = tt_papi.add_event(set->handle, code);
    if (error)
        return error;
    error = tt_papi.start(set->handle);
    if (!error)
        error = tt_papi.stop(set->handle, values);
    if (error)
        tt_papi.remove_event(set->handle, code);
    return error;
}

static void describe(struct tt_event *event, int code, const char *component)
{
    bool informed = tt_papi.get_event_info(code, &info) == TT_PAPI_OK;
    event->real = informed && info.data_type == TT_PAPI_DOUBLE;
    event->gauge = !strcasestr(event->name, "energy") &&
                   (is_among(sensor_components, component, strlen(component)) ||
                    (informed && info.value_type == TT_PAPI_ABSOLUTE));
}

const char *tt_papi_add(struct tt_event *event)
{
    if (!ready())
        return failure;
    int code = 0;
    if (tt_papi.event_name_to_code(event->name, &code) != TT_PAPI_OK)
        return explain_unknown(event->name);
    int index = tt_papi.get_event_component(code);
    if (!component_at(index))
        return "PAPI names no component for it";
    const char *component = component_at(index)->name;
    event->node_wide = !is_among(process_components, component, strlen(component));
    if (event->node_wide && !telltale_process()->node_leader)
        return NULL;
    describe(event, code, component);
    struct set *set = &sets[index];
    int error = set->made ? TT_PAPI_OK : make_set(index, !strcmp(component, "perf_event"));
    if (error || (error = probe(set, code)))
        return explain(error);
    event->component = index;
    event->position = set->size++;
    event->rotates = set->multiplexed;
    event->counting = true;
    return NULL;
}

void tt_papi_match(const char *pattern, void (*visit)(const char *name))
{
    char name[TT_LONGEST_EVENT + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(pattern, ":"), pattern);
    int component = ready() ? tt_papi.get_component_index(name) : -1;
    int code = TT_PAPI_NATIVE_EVENTS;
    for (int step = TT_PAPI_FIRST_EVENT;
         component >= 0 && tt_papi.enum_cmp_event(&code, step, component) == TT_PAPI_OK;
         step = TT_PAPI_NEXT_EVENT) {
        if (tt_papi.get_event_info(code, &info) == TT_PAPI_OK &&
            strlen(info.symbol) < sizeof name && fnmatch(pattern, info.symbol, 0) == 0)
            visit(memcpy(name, info.symbol, sizeof name));
    }
}

/* ---- Counting ---- */

static bool is_in(const struct tt_event *event, const struct set *set)
{
    return !event->perf_kind && event->counting && &sets[event->component] == set;
}

static void start_set(struct set *set)
{
    int error = tt_papi.start(set->handle);
    set->running = !error;
    if (!error)
        error = tt_papi.read(set->handle, values);
    TT_EACH_EVENT (event) {
        if (!is_in(event, set))
            continue;
        /* Some components count from when the machine was started. */
        event->first_bits = event->node_wide ? values[event->position] : 0;
        event->counting = !error;
        if (error)
            telltale_note(&tt_hw_module, "%s is unavailable: %s", event->name, explain(error));
    }
}

void tt_papi_start(void)
{
    if (state != CHOOSING)
        return;
    for (struct set *set = sets; set < sets + MOST_COMPONENTS; set++)
        if (set->size)
            start_set(set);
    descriptor_count = tt_release_low_descriptors(descriptors, MOST_DESCRIPTORS);
    first_time = last_time = tt_seconds();
    state = RUNNING;
    tt_events.devices_ended = false; /* a run may start in the last exit handler */
    int processor = tt_papi.get_component_index("perf_event");
    bool counts_processor = processor >= 0 && sets[processor].size;
    tt_events.main_thread_only &= counts_processor;
    tt_events.with_children |= counts_processor && !tt_events.main_thread_only;
    if (tt_events.main_thread_only)
        telltale_note(&tt_hw_module, "PAPI's events are the main thread's alone");
}

static double number_of(const struct tt_event *event, int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return event->real ? real : (double)bits;
}

static void take_value(struct tt_event *event, int64_t bits, double time)
{
    if (event->gauge) {
        event->amount += number_of(event, bits) * (time - last_time);
        event->level = event->amount / (time - first_time);
        /* NVML reports a failure as -1. */
        event->known = event->counting = event->real || bits != -1;
    } else {
        event->amount = number_of(event, bits) - number_of(event, event->first_bits);
        event->count = (int64_t)((uint64_t)bits - (uint64_t)event->first_bits);
        event->known = event->amount >= 0;
    }
}

enum turns { EVERY_TURN, SOME_TURNS, NO_TURN };

/* PAPI scales a multiplexed count without saying whether it had to. Its descriptors do say. */
static enum turns fewest_turns(void)
{
    enum turns turns = EVERY_TURN;
    for (size_t index = 0; index < descriptor_count && turns != NO_TURN; index++) {
        struct {
            uint64_t count, enabled, running;
        } reading;
        if (descriptors[index].perf_id &&
            tt_file_read(descriptors[index].number, &reading, sizeof reading) == sizeof reading &&
            reading.running < reading.enabled)
            turns = reading.running ? SOME_TURNS : NO_TURN;
    }
    return turns;
}

static void read_set(const struct set *set, double time)
{
    bool fine = tt_papi.read(set->handle, values) == TT_PAPI_OK;
    enum turns turns = set->multiplexed ? fewest_turns() : EVERY_TURN;
    TT_EACH_EVENT (event) {
        if (!is_in(event, set))
            continue;
        event->known = false;
        event->scaled = turns != EVERY_TURN;
        if (fine && turns != NO_TURN)
            take_value(event, values[event->position], time);
    }
}

/* Checks PAPI's descriptors. If the program has closed one, PAPI would read from whatever file took
 * its number. */
static bool usable(void)
{
    for (size_t index = 0; state == RUNNING && index < descriptor_count; index++) {
        if (!tt_kept_intact(&descriptors[index])) {
            tt_papi_abandon("the program closed PAPI's descriptors");
            telltale_note(&tt_hw_module, "%s", failure);
        }
    }
    return tt_papi_is_running();
}

bool tt_papi_is_running(void)
{
    return state == RUNNING;
}

static bool is_live(const struct set *set)
{
    return set->running &&
           (set->of_processor || !__atomic_load_n(&tt_events.devices_ended, __ATOMIC_RELAXED));
}

void tt_papi_read(void)
{
    if (!usable())
        return;
    double time = tt_seconds();
    for (const struct set *set = sets; set < sets + MOST_COMPONENTS; set++)
        if (is_live(set))
            read_set(set, time);
    last_time = time;
}

void tt_papi_stop(void)
{
    if (!usable())
        return;
    for (const struct set *set = sets; set < sets + MOST_COMPONENTS; set++)
        if (is_live(set))
            tt_papi.stop(set->handle, values);
    tt_papi_abandon("counting has ended");
}

void tt_papi_abandon(const char *reason)
{
    failure = reason;
    state = OVER;
    while (descriptor_count)
        tt_kept_close(&descriptors[--descriptor_count]);
    TT_EACH_EVENT (event)
        if (!event->perf_kind)
            event->counting = event->known = false;
}
