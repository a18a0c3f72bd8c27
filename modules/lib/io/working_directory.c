/* Remembers the working directory, and wraps the functions that change it or walk a tree. */
#include "modules/lib/io/working_directory.h"

#include <fts.h>
#include <ftw.h>

#include "modules/lib/io/gap.h"
#include "modules/lib/io/libc.h"
#include "runtime/common/base/kernel.h"

/* The name in the low half, and a count of changes in the high half. */
static uint64_t remembered;
/* Set once libc may change the directory from within, where no wrapper sees it. */
static bool unwatched;

telltale_name tt_working_directory(struct telltale_module *module, char *scratch, size_t capacity)
{
    if (__atomic_load_n(&unwatched, __ATOMIC_RELAXED))
        return 0;
    uint64_t seen = __atomic_load_n(&remembered, __ATOMIC_ACQUIRE);
    if ((telltale_name)seen)
        return (telltale_name)seen;
    size_t length = tt_kernel_working_directory(scratch, capacity);
    if (!length || length == capacity)
        return 0;
    scratch[length] = '\0';
    telltale_name name = module ? telltale_intern(module, scratch) : telltale_lookup(scratch);
    __atomic_compare_exchange_n(&remembered, &seen, seen | name, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    return name;
}

void tt_working_directory_forget(void)
{
    uint64_t seen = __atomic_load_n(&remembered, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&remembered, &seen, (seen | UINT32_MAX) + 1, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

static struct telltale_module *walks_module;

void tt_watch_walks(struct telltale_module *module)
{
    walks_module = module;
}

static void begin_walk(bool changes_directory)
{
    if (changes_directory)
        __atomic_store_n(&unwatched, true, __ATOMIC_RELAXED);
    if (walks_module)
        tt_io_gap(walks_module, "the calls by which ftw, nftw or fts walked a tree are missing");
}

#define CHANGES(name, parameters, arguments)  \
    TT_WRAPPER(int, name, META, parameters)   \
    {                                         \
        int result = TT_NEXT(name) arguments; \
        tt_working_directory_forget();        \
        return result;                        \
    }

#define WALKS(type, name, parameters, arguments, changes) \
    TT_WRAPPER(type, name, META, parameters)              \
    {                                                     \
        begin_walk(changes);                              \
        return TT_NEXT(name) arguments;                   \
    }
#define NFTW(name)                                                          \
    WALKS(int, name, (const char *path, void *visit, int depth, int flags), \
          (path, visit, depth, flags), (flags & FTW_CHDIR))
#define FTW(name) \
    WALKS(int, name, (const char *path, void *visit, int depth), (path, visit, depth), false)
#define FTS_OPEN(name)                                                                           \
    WALKS(void *, name, (char *const *paths, int flags, void *compare), (paths, flags, compare), \
          !(flags & (FTS_NOCHDIR | FTS_LOGICAL)))

// clang-format off
CHANGES(chdir, (const char *path), (path))
CHANGES(fchdir, (int descriptor), (descriptor))
CHANGES(chroot, (const char *path), (path))
CHANGES(daemon, (int keep_directory, int keep_streams), (keep_directory, keep_streams))
FTW(ftw)
FTW(ftw64)
NFTW(nftw)
NFTW(nftw64)
FTS_OPEN(fts_open)
#if __GLIBC_PREREQ(2, 23)
FTS_OPEN(fts64_open)
#endif
