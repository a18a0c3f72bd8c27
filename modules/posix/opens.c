/* Wraps the calls that open a path. */
#include <dirent.h>
#include <fcntl.h>

#include "modules/posix/quick.h"
#include "modules/posix/recent.h"

struct opening {
    int folder;
    const char *path;
    int flags;
    mode_t mode;
    size_t count;
};

static bool is_unnamed(int flags)
{
    return (flags & O_TMPFILE) == O_TMPFILE;
}

static bool attach_new(struct tt_posix_call *call, int descriptor, const struct opening *opening)
{
    struct tt_file file;
    bool recorded = (is_unnamed(opening->flags) ? tt_file_identify_unnamed : tt_file_identify)(
        &file, &tt_posix_module, opening->folder, opening->path, descriptor);
    tt_descriptor_opened(descriptor, recorded ? &file : NULL, opening->flags, false);
    if (!recorded || !tt_posix_attach(call, descriptor))
        return false;
    tt_recent_add(call->state, call->core.file);
    return true;
}

TELLTALE_INLINE void start_afresh(struct tt_posix_state *state, int flags, mode_t mode)
{
    if (TELLTALE_UNLIKELY(flags & O_CREAT || is_unnamed(flags)) && mode)
        ((struct tt_posix_record *)state->base.record)->mode = mode;
    state->last_byte[TT_READ] = state->last_byte[TT_WRITE] = 0;
}

/* These two follow the stop of the clock. */
static void end(struct tt_posix_call *call, int descriptor, const struct opening *opening)
{
    bool failed = descriptor < 0;
    bool recorded = failed ? tt_posix_attach_path(call, true, opening->folder, opening->path)
                           : attach_new(call, descriptor, opening);
    if (recorded && tt_posix_account(call, failed, opening->count)) {
        struct tt_posix_record *record = tt_posix_record_of(call);
        tt_stamp(&record->open_start, &record->open_end, &call->core);
        start_afresh(call->state, opening->flags, opening->mode);
    }
    tt_posix_leave(call);
}

/* Returns false if the call needs more than that. */
TELLTALE_INLINE bool end_quickly(struct tt_posix_call *call, struct tt_posix_call *known,
                                 int descriptor, const char *path, int flags, mode_t mode)
{
    if (TELLTALE_UNLIKELY(is_unnamed(flags)))
        return false;
    struct tt_descriptor *entry = tt_descriptor_reused(descriptor);
    if (TELLTALE_UNLIKELY(!entry))
        return false;
    struct tt_posix_state *state = tt_recent_find(known->core.thread, path, entry);
    if (TELLTALE_UNLIKELY(!state))
        return false;
    struct tt_posix_record *record = state->base.record;
    call->core.file = state->name;
    /* Should another thread fork now, its child must not find one file's state under another's
     * name. */
    TELLTALE_STORE_RELAXED(entry->state, NULL);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->file = (struct tt_file){.name = state->name};
    __atomic_store_n(&entry->state, &state->base, __ATOMIC_RELEASE);
    tt_descriptor_renew(entry, flags, false);
    start_afresh(state, flags, mode);
    record->opens++;
    tt_quick_end(call, known, record, &record->open_start, &record->open_end);
    return true;
}

static int finish(struct tt_posix_call *call, bool recorded, int descriptor,
                  const struct opening *opening)
{
    if (recorded) {
        telltale_stop_clock(&call->core);
        end(call, descriptor, opening);
    } else {
        tt_descriptor_opened_unrecorded(descriptor);
    }
    return descriptor;
}

#define OPEN(name, parameters, arguments, at, flags, mode)                           \
    TT_WRAPPER(int, name, META, parameters)                                          \
    {                                                                                \
        struct tt_posix_call call;                                                   \
        bool recorded = tt_posix_begin(&call, TT_FUNCTION(name));                    \
        return finish(&call, recorded, TT_NEXT(name) arguments,                      \
                      &(struct opening){at, path, flags, mode, TT_COUNT_OF(opens)}); \
    }

/* The mode is optional, and so may be whatever a register held. */
#define OPEN_VARIADIC(name, parameters, arguments, at)                                            \
    TT_WRAPPER(int, name, META, (TT_LIST parameters, int flags, mode_t mode))                     \
    {                                                                                             \
        struct tt_posix_call call, known;                                                         \
        if (TELLTALE_UNLIKELY(!tt_quick_serves(&known, TT_FUNCTION(name)))) {                     \
            bool recorded = tt_posix_begin(&call, TT_FUNCTION(name));                             \
            return finish(&call, recorded, TT_NEXT(name)(TT_LIST arguments, flags, mode),         \
                          &(struct opening){at, path, flags, mode, TT_COUNT_OF(opens)});          \
        }                                                                                         \
        tt_quick_begin(&call, &known);                                                            \
        int descriptor = TT_NEXT(name)(TT_LIST arguments, flags, mode);                           \
        tt_quick_stop_clock(&call, &known);                                                       \
        if (TELLTALE_UNLIKELY(!end_quickly(&call, &known, descriptor, path, flags, mode)))        \
            end(&call, descriptor, &(struct opening){at, path, flags, mode, TT_COUNT_OF(opens)}); \
        return descriptor;                                                                        \
    }

TT_WRAPPER(DIR *, opendir, META, (const char *path))
{
    struct tt_posix_call call;
    bool recorded = tt_posix_begin(&call, TT_FUNCTION(opendir));
    DIR *directory = TT_NEXT(opendir)(path);
    finish(&call, recorded, directory ? dirfd(directory) : -1,
           &(struct opening){.folder = AT_FDCWD, .path = path, .count = TT_COUNT_OF(opendirs)});
    return directory;
}

// clang-format off
#define PLAIN(name) OPEN_VARIADIC(name, (const char *path), (path), AT_FDCWD)
#define PLAIN_AT(name) OPEN_VARIADIC(name, (int folder, const char *path), (folder, path), folder)
#define CHECKED(name) OPEN(name, (const char *path, int flags), (path, flags), AT_FDCWD, flags, 0)
#define CHECKED_AT(name) \
    OPEN(name, (int folder, const char *path, int flags), (folder, path, flags), folder, flags, 0)
#define CREATE(name) \
    OPEN(name, (const char *path, mode_t mode), (path, mode), AT_FDCWD, O_CREAT, mode)
#define TEMPORARY(name, parameters, arguments, flags) \
    OPEN(name, parameters, arguments, AT_FDCWD, flags, 0) \
    OPEN(name##64, parameters, arguments, AT_FDCWD, flags, 0)

PLAIN(open)
PLAIN(open64)
PLAIN(__open)
PLAIN(__open64)
PLAIN_AT(openat)
PLAIN_AT(openat64)
CHECKED(__open_2)
CHECKED(__open64_2)
CHECKED_AT(__openat_2)
CHECKED_AT(__openat64_2)
CREATE(creat)
CREATE(creat64)
TEMPORARY(mkstemp, (char *path), (path), 0)
TEMPORARY(mkostemp, (char *path, int flags), (path, flags), flags)
TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix), 0)
TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags), flags)
