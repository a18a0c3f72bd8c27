/* Wraps the calls that open a path. */
#include <dirent.h>
#include <fcntl.h>

#include "modules/posix/call.h"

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
    return recorded && tt_posix_attach(call, descriptor);
}

static int finish(struct tt_posix_call *call, bool recorded, int descriptor,
                  const struct opening *opening)
{
    if (!recorded) {
        tt_descriptor_opened_unrecorded(descriptor);
        return descriptor;
    }
    telltale_stop_clock(&call->core);
    bool failed = descriptor < 0;
    bool attached = failed ? tt_posix_attach_path(call, true, opening->folder, opening->path)
                           : attach_new(call, descriptor, opening);
    if (attached && tt_posix_account(call, failed, opening->count)) {
        struct tt_posix_record *record = call->record;
        tt_stamp(&record->open_start, &record->open_end, &call->core);
        if ((opening->flags & O_CREAT || is_unnamed(opening->flags)) && opening->mode)
            record->mode = opening->mode;
        call->state->last_byte[TT_READ] = call->state->last_byte[TT_WRITE] = 0;
    }
    tt_posix_leave(call);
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
/* The mode is optional, and so may be whatever a register held. */
#define PLAIN(name) \
    OPEN(name, (const char *path, int flags, mode_t mode), (path, flags, mode), \
         AT_FDCWD, flags, mode)
#define PLAIN_AT(name) \
    OPEN(name, (int folder, const char *path, int flags, mode_t mode), \
         (folder, path, flags, mode), folder, flags, mode)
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
