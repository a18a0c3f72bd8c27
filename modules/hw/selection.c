#include "modules/hw/selection.h"

#include <stdio.h>
#include <string.h>

#include "modules/hw/events.h"
#include "modules/hw/figures.h"

static const char *const defaults[] = {"cycles", "instructions", "cache-misses", "branch-misses"};
static const char *no_processor_counters; /* or NULL */

static bool is_for_the_leader(const char *name)
{
    return tt_papi_names_node_event(name) && !telltale_process()->node_leader;
}

/* Returns NULL, or why the event is not counted. One that is `insisted` on is listed even then. */
static const char *add(const char *name, bool insisted)
{
    struct tt_event *event = tt_event_find(name);
    if (event) {
        event->listed = true;
        return NULL;
    }
    if (tt_events.count == TT_MOST_EVENTS) {
        telltale_note(&tt_hw_module, "only the first %d events are counted", TT_MOST_EVENTS);
        return NULL;
    }
    telltale_name stored = telltale_intern(&tt_hw_module, name);
    if (!stored)
        return "the memory budget is spent";
    event = &tt_events.list[tt_events.count];
    *event = (struct tt_event){.name = telltale_name_text(stored),
                               .listed = true,
                               .node_wide = tt_papi_names_node_event(name),
                               .perf_kind = tt_perf_kind(name)};
    const char *problem = event->perf_kind ? tt_perf_add(event) : tt_papi_add(event);
    bool others_event = event->node_wide && !telltale_process()->node_leader;
    if (!others_event && (insisted || !problem))
        tt_events.count++;
    return problem;
}

/* The core keeps only so many notes of a module, and later ones may matter more. */
static void note_problem(const char *name, const char *problem)
{
    enum { MOST_NAMED = 40 };
    static unsigned named;
    if (problem && named++ < MOST_NAMED)
        telltale_note(&tt_hw_module, "%s is unavailable: %s", name, problem);
    else if (problem)
        telltale_note(&tt_hw_module, "more events are unavailable: %s", problem);
}

static void add_if_countable(const char *name)
{
    add(name, false);
}

static void add_matches(const char *pattern)
{
    if (strchr(pattern, '*'))
        tt_papi_match(pattern, add_if_countable);
    else
        add_if_countable(pattern);
}

static const char *nothing_to_count(void)
{
    return tt_papi_failure() ? tt_papi_failure() : "PAPI can count none of its events here";
}

/* Tries the group's recipes in turn. Returns whether there is a group of that name. */
static bool add_group(const char *name)
{
    bool exists = false, tried = false, served = false;
    for (const struct tt_recipe *recipe = tt_recipes; recipe->events[0]; recipe++) {
        if (!recipe->group || strcmp(recipe->group, name) != 0)
            continue;
        exists = true;
        if (is_for_the_leader(recipe->events[0]))
            continue;
        if (no_processor_counters && !tt_papi_names_node_event(recipe->events[0])) {
            note_problem(name, no_processor_counters);
            return true;
        }
        for (size_t part = 0; part < TT_RECIPE_PARTS && recipe->events[part]; part++)
            if (!tt_figure_recipe(recipe->figure))
                add_matches(recipe->events[part]);
        tried = true;
        served |= tt_figure_recipe(recipe->figure) != NULL;
    }
    if (tried && !served)
        note_problem(name, nothing_to_count());
    return exists;
}

static void add_named(const char *name)
{
    if (add_group(name) || is_for_the_leader(name))
        return;
    if (!strchr(name, '*')) {
        note_problem(name, add(name, true));
        return;
    }
    add_matches(name);
    if (!tt_events_matching(name))
        note_problem(name, nothing_to_count());
}

static bool is_printable(const char *text, size_t length)
{
    while (length && text[length - 1] > ' ' && text[length - 1] <= '~')
        length--;
    return !length;
}

static void add_defaults(void)
{
    for (size_t index = 0; index < sizeof defaults / sizeof *defaults; index++) {
        const char *problem = add(defaults[index], false);
        if (problem && index == 0) {
            no_processor_counters = problem;
            telltale_note(&tt_hw_module, "processor counters are unavailable: %s", problem);
            break;
        }
        note_problem(defaults[index], problem);
    }
    TT_EACH_EVENT (event)
        event->listed = false;
}

void tt_events_choose(const char *names)
{
    static const char separators[] = ", \t\n";
    add_defaults();
    for (names += strspn(names, separators); *names; names += strspn(names, separators)) {
        size_t length = strcspn(names, separators);
        char name[TT_LONGEST_EVENT + 1];
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        if (length > TT_LONGEST_EVENT || !is_printable(name, length))
            note_problem(name, "a name has at most 127 characters, all printable ASCII");
        else
            add_named(name);
        names += length;
    }
}

void tt_events_restart(void)
{
    TT_EACH_EVENT (event) {
        if (event->perf_kind)
            note_problem(event->name, tt_perf_add(event));
        else if (!event->node_wide)
            note_problem(event->name, tt_papi_failure());
    }
}
