#include "runtime/core/calls.h"

#include "runtime/core/gaps.h"
#include "runtime/core/lock.h"
#include "runtime/core/refresh.h"
#include "runtime/core/registry.h"
#include "runtime/core/system_calls.h"
#include "runtime/core/threads.h"
#include "runtime/core/valgrind.h"
#include "runtime/process/lifecycle.h"

static const uint32_t nothing;
struct telltale_dispatch telltale_dispatch = {.recording = &nothing, .next_refresh = INT64_MAX};

/* ---- Entry ---- */

/* Whether the marked call is still under way, or was left by longjmp or a throw. Stacks grow down,
 * so a call from the same depth or higher up proves the latter, and so does a broken seal. */
static bool is_under_way(const struct telltale_call *outer, const struct telltale_call *call,
                         enum telltale_layer layer)
{
    /* Between nested calls lie at least the inner one itself and two return addresses. */
    enum { SAME_STACK = 1 << 20, LEAST_DEPTH = sizeof *call + 2 * sizeof(void *) };
    intptr_t depth = (intptr_t)outer - (intptr_t)call;
    if (!outer || (depth < LEAST_DEPTH && depth > -SAME_STACK))
        return false;
    /* On another stack, a signal handler's or a fibre's, the seal may not be there to read. */
    if (depth <= 0 || depth > SAME_STACK)
        return layer != TELLTALE_LAYER_MPI;
    uintptr_t seal = *(const volatile uintptr_t *)&outer->core_seal;
    tt_valgrind_take_as_defined(&seal, sizeof seal);
    return seal == ~(uintptr_t)outer;
}

/* It is written once, so that subscribers can read it as any other field. */
static void name_function(struct telltale_function *function)
{
    telltale_name name = telltale_intern_essential(function->name);
    tt_lock();
    if (!function->core_name)
        __atomic_store_n(&function->core_name, name, __ATOMIC_RELEASE);
    tt_unlock();
}

struct telltale_thread *telltale_enter_slowly(const struct telltale_call *call,
                                              const struct telltale_module *module,
                                              enum telltale_layer layer,
                                              struct telltale_function *function)
{
    if (!tt_runtime_init() || !telltale_is_recording(module))
        return NULL;
    if (!telltale_has_tls()) {
        tt_gap_report(TT_GAP_BLANK_THREAD, module->core_bit);
        return NULL;
    }
    if (tt_thread_is_paused() || (layer == TELLTALE_LAYER_MPI && !tt_mpi_is_up()) ||
        telltale_vforked())
        return NULL;
    struct telltale_thread *thread = telltale_current_thread();
    while (thread && is_under_way(thread->inside[layer].call, call, layer)) {
        if (layer == TELLTALE_LAYER_MPI)
            return NULL;
        thread = tt_thread_inner(thread);
    }
    if (!thread)
        tt_registry_report((int)module->core_index, TT_MODULE_INCOMPLETE);
    else if (!__atomic_load_n(&function->core_name, __ATOMIC_ACQUIRE))
        name_function(function);
    return thread;
}

const struct telltale_call *telltale_enclosing_call(const struct telltale_call *call,
                                                    enum telltale_layer layer)
{
    const struct telltale_thread *thread = tt_thread_own();
    const struct telltale_call *outer = thread ? thread->inside[layer].call : NULL;
    /* As for MPI, a call on another stack does not count: the caller is going to read it. */
    return is_under_way(outer, call, TELLTALE_LAYER_MPI) ? outer : NULL;
}

/* ---- Events ---- */

typedef void hook(const struct telltale_call *call);

/* Each list ends with NULL, and only grows while wrappers run. */
static hook *before[TELLTALE_LAYERS][TELLTALE_MOST_MODULES + 1] TELLTALE_SET_AT_LOAD;
static hook *after[TELLTALE_LAYERS][TELLTALE_MOST_MODULES + 1] TELLTALE_SET_AT_LOAD;

static void ignore(const struct telltale_call *call)
{
    (void)call;
}

static void replace(hook **list, hook *old, hook *replacement)
{
    while (*list && *list != old)
        list++;
    if (replacement && *list == old)
        __atomic_store_n(list, replacement, __ATOMIC_RELEASE);
}

static void choose_route(size_t layer)
{
    hook *route = after[layer][1] ? telltale_publish : after[layer][0];
    __atomic_store_n(&telltale_dispatch.after[layer], route, __ATOMIC_RELEASE);
}

void tt_subscribe(const struct telltale_module *module)
{
    for (size_t layer = 0; layer < TELLTALE_LAYERS; layer++) {
        if (module->layers & 1U << layer) {
            replace(before[layer], NULL, module->before_call);
            replace(after[layer], NULL, module->after_call);
            choose_route(layer);
        }
    }
    if (module->before_call)
        __atomic_or_fetch(&telltale_dispatch.before, module->layers, __ATOMIC_RELEASE);
    if (module->flags & TELLTALE_EVERY_CALL)
        __atomic_or_fetch(&telltale_dispatch.every_call, module->layers, __ATOMIC_RELEASE);
}

void tt_unsubscribe(const struct telltale_module *module)
{
    for (size_t layer = 0; layer < TELLTALE_LAYERS; layer++) {
        if (module->before_call)
            replace(before[layer], module->before_call, ignore);
        if (module->after_call)
            replace(after[layer], module->after_call, ignore);
        choose_route(layer);
    }
}

void telltale_announce(const struct telltale_call *call)
{
    /* Before an MPI call a subscriber may communicate, and other ranks would wait for it. */
    if (call->layer != TELLTALE_LAYER_MPI && !tt_may_call(TT_CALLS_BASIC))
        return;
    for (hook **next = before[call->layer], *each; (each = TELLTALE_LOAD_RELAXED(*next)); next++)
        each(call);
}

void telltale_publish(const struct telltale_call *call)
{
    for (hook **next = after[call->layer], *each; (each = TELLTALE_LOAD_RELAXED(*next)); next++)
        each(call);
}

void telltale_report_end(const struct telltale_call *call)
{
    hook *route = __atomic_load_n(&telltale_dispatch.after[call->layer], __ATOMIC_ACQUIRE);
    bool beneath = call->layer != TELLTALE_LAYER_MPI && telltale_may_be_beneath(TELLTALE_LAYER_MPI);
    if (route && (beneath || !telltale_add_to_sums(call, telltale_is_file_call(call), route)) &&
        tt_may_call(TT_CALLS_BASIC))
        route(call);
    if (call->end > TELLTALE_LOAD_RELAXED(telltale_dispatch.next_refresh))
        tt_refresh_now(call->layer == TELLTALE_LAYER_MPI);
}
