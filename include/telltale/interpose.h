/* For the modules that wrap functions, which only a preloaded or linked library can do.
 *
 *   struct telltale_call call;
 *   if (!telltale_enter(&call, &module, TELLTALE_LAYER_POSIX, &function))
 *       return next(...);
 *   telltale_start_clock(&call);
 *   result = next(...);
 *   telltale_stop_clock(&call);
 *   ... update call.thread's records, and call.bytes_out ...
 *   telltale_leave(&call);
 *
 * A call that is not timed leaves out both clock steps. These steps are inline, and so tied to the
 * release that they were compiled with: a plugin needs only <telltale/module.h>. */
#ifndef TELLTALE_INTERPOSE_H
#define TELLTALE_INTERPOSE_H

#include <telltale/module.h>

#define TELLTALE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TELLTALE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TELLTALE_INLINE static inline __attribute__((always_inline))
/* For a word that another thread may write meanwhile, and that orders nothing else. */
#define TELLTALE_LOAD_RELAXED(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define TELLTALE_STORE_RELAXED(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

/* ---- The function behind a wrapper ---- */

struct telltale_symbol {
    const char *name;
    void *next;
};

TELLTALE_PUBLIC void *telltale_resolve(struct telltale_symbol *symbol, const void *caller);

/* The next definition of the symbol after Telltale's, or NULL. `caller` is the wrapper's return
 * address, which leads to a library that was opened privately. The first use takes the loader's
 * lock and may allocate. */
TELLTALE_INLINE void *telltale_next(struct telltale_symbol *symbol, const void *caller)
{
    void *next = __atomic_load_n(&symbol->next, __ATOMIC_RELAXED);
    return TELLTALE_UNLIKELY(!next) ? telltale_resolve(symbol, caller) : next;
}

/* The kernel maps code in runs of pages. Kept apart, the wrappers and the rest each cost memory and
 * faults only where they are used. */
#define TELLTALE_WRAPPER_CODE __attribute__((section("tt_wrappers")))
/* For a small array or structure that every process fills. The linker sorts by alignment, so these
 * share pages instead of lying between large buffers. */
#define TELLTALE_SET_AT_LOAD __attribute__((aligned(128)))

/* Exports `wrapper`, a public function whose name starts with tt_, as the MPI function `name`.
 * The loader binds to such a symbol, while the linker and dlsym do not see it. */
#define TELLTALE_EXPORT_MPI(wrapper, name) __asm__(".symver " #wrapper ", " #name "@TT")

/* ---- Where a wrapper may find itself ---- */

/* False in a thread that a raw clone has given blank thread-local storage, as sandboxes do. Not
 * even errno can be used there. The C library starts each thread's block with a pointer. */
TELLTALE_INLINE bool telltale_has_tls(void)
{
    uintptr_t first_word = 1;
#if defined(__x86_64__)
    __asm__ volatile("mov %%fs:0, %0" : "=r"(first_word));
#elif defined(__aarch64__)
    const uintptr_t *block = (const uintptr_t *)__builtin_thread_pointer();
    first_word = block ? TELLTALE_LOAD_RELAXED(*block) : 0;
#endif
    return first_word;
}

/* Whether this is a child of vfork, which runs in its parent's memory and must change nothing. */
TELLTALE_PUBLIC bool telltale_vforked(void);
/* Whether a wrapper should keep its module's tables true, even for a call that it does not record.
 * Not in a process that is off, a child of vfork, or a thread without thread-local storage. */
TELLTALE_PUBLIC bool telltale_keeps_state(void);

/* A seccomp filter may kill the process for a system call that the program did not foresee. So a
 * wrapper makes its own between these two; or, if the first says no, neither them nor the second.
 */
TELLTALE_PUBLIC bool telltale_system_calls_begin(void);
TELLTALE_PUBLIC void telltale_system_calls_end(void);

/* Has `hook` called before vfork, posix_spawn, system and popen, which run no fork handlers. There
 * is one such hook, and it may not use thread-local storage. */
TELLTALE_PUBLIC void telltale_watch_spawns(void (*hook)(void));

/* Helgrind and DRD take atomic accesses for races. This has them pass over memory that a module has
 * mapped itself, or reads without its lock. The runtime's variables and records need no such call.
 */
TELLTALE_PUBLIC void telltale_ignore_races(const void *memory, size_t size);

/* ---- The core's state, as far as the inline steps need it ---- */

enum { TELLTALE_MOST_MODULES = 32 };

/* A subscriber that only adds calls up may leave word of where it would add the thread's next ones.
 * While it is a layer's only subscriber, it then hears of no call that lies between the two ticks,
 * unless that is beneath MPI. A fork withdraws the word. */
struct telltale_sums {
    void (*subscriber)(const struct telltale_call *call);
    int64_t from, until;
    int64_t *time, *bytes_out, *bytes_in; /* the last only for file calls */
};

struct telltale_thread {
    /* In the spool file, where it tells what a stuck or killed thread was doing. */
    struct telltale_activity {
        const struct telltale_call *call;
        int64_t since; /* the start of the latest timed call */
        telltale_name function;
    } inside[TELLTALE_LAYERS];
    struct telltale_sums sums[2]; /* by telltale_is_file_call */
    void *states[TELLTALE_MOST_MODULES];
};

struct telltale_dispatch {
    const uint32_t *recording; /* the bits of the modules that record; 0 in any new child */
    uint32_t before;           /* the layers that have subscribers to the start of a call */
    uint32_t every_call;       /* the layers in which no call may go untimed */
    int64_t next_refresh;
    /* Who hears of the end of a call: NULL, the one subscriber, or telltale_publish. */
    void (*after[TELLTALE_LAYERS])(const struct telltale_call *call);
};
extern TELLTALE_PUBLIC struct telltale_dispatch telltale_dispatch;
extern TELLTALE_PUBLIC __thread struct telltale_thread *telltale_ready_thread
    __attribute__((tls_model("initial-exec")));

TELLTALE_PUBLIC struct telltale_thread *telltale_enter_slowly(const struct telltale_call *call,
                                                              const struct telltale_module *module,
                                                              enum telltale_layer layer,
                                                              struct telltale_function *function);
TELLTALE_PUBLIC void telltale_announce(const struct telltale_call *call);
TELLTALE_PUBLIC void telltale_publish(const struct telltale_call *call);
TELLTALE_PUBLIC void telltale_report_end(const struct telltale_call *call);

TELLTALE_INLINE bool telltale_is_recording(const struct telltale_module *module)
{
    return TELLTALE_LOAD_RELAXED(*telltale_dispatch.recording) & module->core_bit;
}

/* The calling thread if it is ready, or NULL. Touches no thread-local storage while the module is
 * off. */
TELLTALE_INLINE struct telltale_thread *telltale_thread_for(const struct telltale_module *module)
{
    return TELLTALE_LIKELY(telltale_is_recording(module)) && TELLTALE_LIKELY(telltale_has_tls())
               ? TELLTALE_LOAD_RELAXED(telltale_ready_thread)
               : NULL;
}

/* Whether that thread can record the call as things stand. */
TELLTALE_INLINE bool telltale_is_ready(const struct telltale_thread *thread,
                                       enum telltale_layer layer,
                                       const struct telltale_function *function)
{
    return TELLTALE_LIKELY(thread) && TELLTALE_LIKELY(!thread->inside[layer].call) &&
           TELLTALE_LIKELY(__atomic_load_n(&function->core_name, __ATOMIC_ACQUIRE));
}

/* Fills `call` from `described`, and marks it as its thread's outermost in its layer. */
TELLTALE_INLINE void telltale_mark(struct telltale_call *call, struct telltale_call described)
{
    struct telltale_activity *activity = &described.thread->inside[described.layer];
    described.core_seal = ~(uintptr_t)call;
    *call = described;
    activity->function = described.function->core_name;
    activity->call = call;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* ---- The steps of a wrapper ---- */

/* Whether to record this call. `call` must be on the stack: its address marks the outermost call
 * of the layer, and unlike a depth count it outlives no longjmp. A call inside another is the MPI
 * library's own in the MPI layer, and is refused; elsewhere it comes from a signal handler or a
 * callback, and gets counters of its own so that it cannot spoil an update that it interrupted. */
TELLTALE_INLINE bool telltale_enter(struct telltale_call *call,
                                    const struct telltale_module *module, enum telltale_layer layer,
                                    struct telltale_function *function)
{
    struct telltale_thread *thread = telltale_thread_for(module);
    if (TELLTALE_UNLIKELY(!telltale_is_ready(thread, layer, function))) {
        call->core_seal = 0;
        thread = telltale_enter_slowly(call, module, layer, function);
        if (!thread)
            return false;
    }
    telltale_mark(call, (struct telltale_call){
                            .thread = thread, .function = function, .layer = layer, .peer = -1});
    return true;
}

/* The quick form of telltale_thread_state. */
TELLTALE_INLINE void *telltale_call_state(const struct telltale_call *call,
                                          struct telltale_module *module)
{
    void *state = call->thread->states[module->core_index];
    return TELLTALE_UNLIKELY(!state) ? telltale_thread_state(call->thread, module) : state;
}

/* If this is false, the thread is in no call of that layer. */
TELLTALE_INLINE bool telltale_may_be_beneath(enum telltale_layer layer)
{
    const struct telltale_thread *thread = telltale_ready_thread;
    return TELLTALE_UNLIKELY(!thread || thread->inside[layer].call);
}

/* The quick form of asking telltale_enclosing_call whether there is one. */
TELLTALE_INLINE bool telltale_is_beneath(const struct telltale_call *call,
                                         enum telltale_layer layer)
{
    return telltale_may_be_beneath(layer) && telltale_enclosing_call(call, layer);
}

/* Whether a subscriber forbids sampling in this layer. */
TELLTALE_INLINE bool telltale_wants_every_call(enum telltale_layer layer)
{
    return TELLTALE_LOAD_RELAXED(telltale_dispatch.every_call) & 1U << layer;
}

/* Set the communicator, peer and file first. */
TELLTALE_INLINE void telltale_start_clock(struct telltale_call *call)
{
    enum telltale_layer layer = call->layer;
    struct telltale_activity *activity = &call->thread->inside[layer];
    call->weight = 1;
    call->start = activity->since = telltale_now();
    if (TELLTALE_UNLIKELY(TELLTALE_LOAD_RELAXED(telltale_dispatch.before) & 1U << layer))
        telltale_announce(call);
}

/* A plain call is within no other of its layer or of MPI, and nobody waits to hear of its start.
 * If this is one, `known` describes it; nothing else changes. */
TELLTALE_INLINE bool telltale_describe_plain(struct telltale_call *known,
                                             const struct telltale_module *module,
                                             enum telltale_layer layer,
                                             const struct telltale_function *function)
{
    struct telltale_thread *thread = telltale_thread_for(module);
    *known = (struct telltale_call){
        .thread = thread, .function = function, .layer = layer, .peer = -1, .weight = 1};
    return TELLTALE_LIKELY(telltale_is_ready(thread, layer, function)) &&
           TELLTALE_LIKELY(!thread->inside[TELLTALE_LAYER_MPI].call) &&
           TELLTALE_LIKELY(!(TELLTALE_LOAD_RELAXED(telltale_dispatch.before) & 1U << layer));
}

/* For a plain call, in place of telltale_enter and telltale_start_clock. */
TELLTALE_INLINE void telltale_begin_plain(struct telltale_call *call, struct telltale_call *known)
{
    telltale_mark(call, *known);
    call->start = known->start = known->thread->inside[known->layer].since = telltale_now();
}

/* Returns the call's duration. Two cores' counters may differ slightly, hence the floor. */
TELLTALE_INLINE int64_t telltale_stop_clock(struct telltale_call *call)
{
    int64_t now = telltale_now();
    call->end = now > call->start ? now : call->start;
    return call->end - call->start;
}

TELLTALE_INLINE bool telltale_is_file_call(const struct telltale_call *call)
{
    if (call->layer == TELLTALE_LAYER_POSIX)
        return true;
    enum telltale_call_kind kind = call->function->kind;
    return kind >= TELLTALE_CALL_FILE_READ && kind <= TELLTALE_CALL_FILE_META;
}

/* Adds a call that is not beneath MPI to the thread's sums if they stand in for that subscriber,
 * and says whether. */
TELLTALE_INLINE bool telltale_add_to_sums(const struct telltale_call *call, bool on_file,
                                          void (*subscriber)(const struct telltale_call *))
{
    const struct telltale_sums *sums = &call->thread->sums[on_file];
    int64_t out = call->bytes_out, in = call->bytes_in;
    if (TELLTALE_UNLIKELY(subscriber != sums->subscriber || call->start < sums->from ||
                          call->end >= sums->until))
        return false;
    *sums->time += (call->end - call->start) * call->weight;
    /* Each sum is in another cache line, so one that gains nothing is left alone. */
    if (out)
        *sums->bytes_out += out;
    if (on_file && in)
        *sums->bytes_in += in;
    return true;
}

/* Subscribers hear of the call if `end` is set. For an untimed call that moved bytes, set `start`
 * and `end` to any recent tick, or carry the bytes over to the next timed call. */
TELLTALE_INLINE void telltale_leave(struct telltale_call *call)
{
    struct telltale_activity *activity = &call->thread->inside[call->layer];
    if (call->end)
        telltale_report_end(call);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    activity->call = NULL;
}

/* The same in more code and less time, for the functions that programs mostly use. The call must
 * be neither beneath MPI nor of MPI-IO. `known` is the call, or a copy in which the compiler can
 * see constants. */
TELLTALE_INLINE void telltale_leave_quickly(struct telltale_call *call,
                                            const struct telltale_call *known)
{
    struct telltale_activity *activity = &known->thread->inside[known->layer];
    if (TELLTALE_LIKELY(known->end)) {
        bool refresh_is_due = known->end > TELLTALE_LOAD_RELAXED(telltale_dispatch.next_refresh);
        bool on_file = known->layer != TELLTALE_LAYER_MPI;
        if (TELLTALE_UNLIKELY(refresh_is_due) ||
            TELLTALE_UNLIKELY(!telltale_add_to_sums(
                known, on_file, TELLTALE_LOAD_RELAXED(telltale_dispatch.after[known->layer]))))
            telltale_report_end(call);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    activity->call = NULL;
}

#endif
