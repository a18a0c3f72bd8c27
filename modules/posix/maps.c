/* Wraps mmap, in a way that dlsym does not see.
 *
 * UCX and Open MPI look mmap up with dlsym and patch its code, to learn when registered memory is
 * replaced. If they found ours, they would miss libc's own calls. So it is exported under glibc's
 * version, as a hidden one: the loader binds a program's calls to it, and dlsym passes it over. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "modules/posix/call.h"

#ifdef __x86_64__
#define VERSION_OF_MMAP "GLIBC_2.2.5"
#else
#define VERSION_OF_MMAP "GLIBC_2.17"
#endif

typedef void *mapper(void *at, size_t size, int protection, int flags, int descriptor,
                     off_t offset);

static void *map(struct tt_libc_function *function, void *at, size_t size, int protection,
                 int flags, int descriptor, off_t offset)
{
    bool anonymous = flags & MAP_ANONYMOUS;
    /* An allocator that is starting up must not be sent into the loader. */
    if (anonymous && !TELLTALE_LOAD_RELAXED(function->symbol.next))
        return (void *)syscall(SYS_mmap, at, size, (long)protection, (long)flags, (long)descriptor,
                               offset);
    mapper *next = tt_libc_next(function);
    struct tt_posix_call call;
    if (anonymous || !tt_posix_begin_on(&call, &function->function, descriptor))
        return next(at, size, protection, flags, descriptor, offset);
    void *result = next(at, size, protection, flags, descriptor, offset);
    tt_posix_end_on(&call, result == MAP_FAILED, TT_COUNT_OF(mmaps));
    return result;
}

#define MAP(name)                                                                          \
    TT_LIBC_FUNCTION(name, META);                                                          \
    TELLTALE_PUBLIC mapper tt_wrap_##name;                                                 \
    __asm__(".symver tt_wrap_" #name ", " #name "@" VERSION_OF_MMAP);                      \
    void *tt_wrap_##name(void *at, size_t size, int protection, int flags, int descriptor, \
                         off_t offset)                                                     \
    {                                                                                      \
        return map(&libc_##name, at, size, protection, flags, descriptor, offset);         \
    }

MAP(mmap)
MAP(mmap64)
