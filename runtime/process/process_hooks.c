/* The wrappers by which the core follows a process: MPI's beginning and end, and _exit.
 *
 * Arguments pass as machine words, which is right for any MPI library's handles. One wrapper may
 * lead to another, through a second tool or a Fortran binding, so each step can be repeated. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <telltale/interpose.h>

#include "runtime/common/settings/settings.h"
#include "runtime/core/hooks.h"
#include "runtime/core/system.h"
#include "runtime/core/threads.h"
#include "runtime/mpi/functions.h"
#include "runtime/mpi/roll_call.h"
#include "runtime/process/finalize.h"
#include "runtime/process/launcher.h"
#include "runtime/process/lifecycle.h"
#include "runtime/process/symbols.h"

typedef uintptr_t word;
typedef int mpi_function(word, word, word, word);

struct mpi_call {
    struct telltale_symbol *symbol;
    const void *caller;
    word arguments[4];
};

static int forward(const struct mpi_call *call)
{
    mpi_function *next = telltale_next(call->symbol, call->caller);
    const word *words = call->arguments;
    return next ? next(words[0], words[1], words[2], words[3]) : MPI_ERR_OTHER;
}

/* ---- Beginning ---- */

static const char *thread_level_name(int level)
{
    return level == MPI_THREAD_SINGLE       ? "single"
           : level == MPI_THREAD_FUNNELED   ? "funneled"
           : level == MPI_THREAD_SERIALIZED ? "serialized"
           : level == MPI_THREAD_MULTIPLE   ? "multiple"
                                            : NULL;
}

static const char *library_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int length;
    if (tt_mpi.Get_library_version(version, &length) != MPI_SUCCESS)
        return NULL;
    version[strcspn(version, "\n")] = '\0';
    for (char *tab; (tab = strchr(version, '\t'));)
        *tab = ' ';
    return version;
}

static bool learn_world(struct tt_mpi_facts *facts)
{
    int level = -1;
    MPI_Comm parent = MPI_COMM_NULL;
    tt_mpi.Query_thread(&level);
    tt_mpi.Comm_get_parent(&parent);
    facts->thread_level = thread_level_name(level);
    facts->thread_multiple = level == MPI_THREAD_MULTIPLE || !facts->thread_level;
    facts->spawned = parent != MPI_COMM_NULL;
    return tt_mpi.Comm_rank(MPI_COMM_WORLD, &facts->rank) == MPI_SUCCESS &&
           tt_mpi.Comm_size(MPI_COMM_WORLD, &facts->ranks) == MPI_SUCCESS;
}

static bool is_our_mpi(const void *caller)
{
    const char *soname;
    if (tt_mpi_library_bind(caller, &soname))
        return tt_mpi_find_functions();
    if (tt_settings.verbose.number && tt_launched_rank() <= 0)
        tt_say("no log: the program uses %s, and this Telltale was built for " TT_MPI_SONAME,
               soname ? soname : "an unknown MPI library");
    return false;
}

/* Marked as any intercepted call is, so that a hang in it shows. */
static int forward_marked(const struct mpi_call *call, int64_t start)
{
    const struct telltale_call marker = {.core_seal = 0};
    struct telltale_activity *mark = tt_thread_may_write() ? tt_thread_own()->inside : NULL;
    if (!mark)
        return forward(call);
    const char *name = call->symbol->name + (call->symbol->name[0] == 'P');
    struct telltale_activity outer = *mark;
    *mark = (struct telltale_activity){.call = &marker,
                                       .since = start,
                                       .function = telltale_intern_essential(name),
                                       .layer = telltale_intern_essential("MPI")};
    int result = forward(call);
    if (outer.call)
        *mark = outer;
    else
        mark->call = NULL;
    return result;
}

/* What the library reads and writes as it starts is not the application's I/O. */
static int begin(const struct mpi_call *call, bool has_world)
{
    if (!tt_runtime_init_for_mpi(call->caller))
        return forward(call);
    int saved = errno;
    telltale_pause();
    tt_hooks_setup(true);
    if (is_our_mpi(call->caller))
        tt_expect_mpi();
    else
        tt_give_up();
    errno = saved;
    int64_t start = telltale_now();
    int result = forward_marked(call, start);
    saved = errno;
    struct tt_mpi_facts facts = {.has_world = has_world,
                                 .thread_multiple = true,
                                 .init_ticks = telltale_now() - start,
                                 .prepare_finalize = tt_finalize_prepare};
    if (result == MPI_SUCCESS && tt_runtime_init()) {
        facts.library = library_version();
        if (!has_world || learn_world(&facts)) {
            tt_start_with_mpi(&facts);
        } else {
            tt_roll_call_withdraw();
            tt_give_up();
        }
    }
    tt_hooks_setup(false);
    telltale_resume();
    errno = saved;
    return result;
}

static int init(const struct mpi_call *call)
{
    return begin(call, true);
}

/* ---- Ending ---- */

static int finalize(const struct mpi_call *call)
{
    if (tt_is_off())
        return forward(call);
    int saved = errno;
    if (!tt_finalize_enter())
        return forward(call);
    errno = saved;
    int result = forward(call);
    saved = errno;
    tt_finalize_leave();
    errno = saved;
    return result;
}

static int abort_job(const struct mpi_call *call)
{
    tt_note_ending(TT_ENDING_ABORTED, (int)call->arguments[1]);
    return forward(call);
}

#define WRAPPER(name, step)                                                        \
    TELLTALE_PUBLIC mpi_function tt_##name;                                        \
    int tt_##name(word first, word second, word third, word fourth)                \
    {                                                                              \
        static struct telltale_symbol symbol = {#name, NULL};                      \
        const struct mpi_call call = {                                             \
            &symbol, __builtin_return_address(0), {first, second, third, fourth}}; \
        return step(&call);                                                        \
    }                                                                              \
    TELLTALE_EXPORT_MPI(tt_##name, name);
#define WRAPPERS(name, step) WRAPPER(MPI_##name, step) WRAPPER(PMPI_##name, step)

WRAPPERS(Init, init)
WRAPPERS(Init_thread, init)
WRAPPERS(Finalize, finalize)
WRAPPERS(Abort, abort_job)

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static int init_session(const struct mpi_call *call)
{
    return begin(call, false);
}

static int finalize_session(const struct mpi_call *call)
{
    telltale_pause();
    int result = forward(call);
    telltale_resume();
    return result;
}

WRAPPERS(Session_init, init_session)
WRAPPERS(Session_finalize, finalize_session)
#endif

static _Noreturn void exit_at_once(struct telltale_symbol *symbol, int status)
{
    void (*next)(int) = telltale_next(symbol, NULL);
    tt_end_process(status, false);
    if (next)
        next(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

TELLTALE_PUBLIC void _exit(int status)
{
    static struct telltale_symbol symbol = {"_exit", NULL};
    exit_at_once(&symbol, status);
}

TELLTALE_PUBLIC void _Exit(int status)
{
    static struct telltale_symbol symbol = {"_Exit", NULL};
    exit_at_once(&symbol, status);
}
