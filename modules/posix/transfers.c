/* Wraps the calls that read and write through descriptors. */
#include <stdarg.h>
#include <sys/uio.h>

#include "modules/posix/access.h"
#include "modules/posix/quick.h"

enum { APPEND_THIS_WRITE = 0x10 }; /* RWF_APPEND, which old headers lack */

/* The vector is known to be readable only after success. */
static uintptr_t addresses_of(const struct iovec *vector, int count, ssize_t result)
{
    uintptr_t addresses = 0;
    for (int i = 0; result >= 0 && i < count; i++)
        addresses |= (uintptr_t)vector[i].iov_base;
    return addresses;
}

TELLTALE_INLINE struct tt_access access_of(const void *buffer, ssize_t size, off_t at)
{
    return (struct tt_access){.size = size, .offset = at, .addresses = (uintptr_t)buffer};
}

/* An append needs the kernel's help. */
TELLTALE_INLINE bool quick_steps_serve(struct tt_posix_call *known,
                                       const struct telltale_function *function, int descriptor,
                                       enum tt_direction direction)
{
    return TELLTALE_LIKELY(tt_quick_serves_on(known, function, descriptor)) &&
           TELLTALE_LIKELY(direction == TT_READ || !TELLTALE_LOAD_RELAXED(known->entry->appends));
}

/* An empty access ends the usual way too, which spares the others several tests of the size. */
TELLTALE_INLINE void end_quickly(struct tt_posix_call *call, struct tt_posix_call *known,
                                 enum tt_direction direction, bool positioned, off_t at,
                                 const void *buffer, ssize_t size)
{
    if (TELLTALE_UNLIKELY(size <= 0 ||
                          (!positioned && TELLTALE_LOAD_RELAXED(known->entry->shares_offset)))) {
        tt_posix_end_access(call, access_of(buffer, size, at), direction);
        return;
    }
    struct tt_access access = access_of(buffer, size, at);
    struct tt_side side = tt_side_of(tt_posix_record_of(known), direction);
    tt_count_bytes(known, &access, side, positioned ? at : tt_take_offset(known->entry, &access));
    /* Subscribers see the call, and not its copy. */
    *(direction == TT_WRITE ? &call->core.bytes_out : &call->core.bytes_in) = size;
    int64_t time = tt_quick_stop_clock(call, known);
    tt_count_time(&known->core, side, size, time);
    telltale_leave_quickly(&call->core, &known->core);
}

#define QUICK_TRANSFER(name, DIRECTION, parameters, arguments, positioned, at)          \
    TT_WRAPPER(ssize_t, name, DIRECTION, (int descriptor, TT_LIST parameters))          \
    {                                                                                   \
        struct tt_posix_call call, known;                                               \
        ssize_t result;                                                                 \
        if (quick_steps_serve(&known, TT_FUNCTION(name), descriptor, TT_##DIRECTION)) { \
            tt_quick_begin(&call, &known);                                              \
            result = TT_NEXT(name)(descriptor, TT_LIST arguments);                      \
            end_quickly(&call, &known, TT_##DIRECTION, positioned, at, buffer, result); \
        } else if (tt_posix_begin_on(&call, TT_FUNCTION(name), descriptor)) {           \
            result = TT_NEXT(name)(descriptor, TT_LIST arguments);                      \
            tt_posix_end_access(&call, access_of(buffer, result, at), TT_##DIRECTION);  \
        } else {                                                                        \
            result = TT_NEXT(name)(descriptor, TT_LIST arguments);                      \
        }                                                                               \
        return result;                                                                  \
    }

/* The last arguments set the fields of a struct tt_access. */
#define TRANSFER(name, DIRECTION, parameters, arguments, ...)                       \
    TT_WRAPPER(ssize_t, name, DIRECTION, (int descriptor, TT_LIST parameters))      \
    {                                                                               \
        struct tt_posix_call call;                                                  \
        if (!tt_posix_begin_on(&call, TT_FUNCTION(name), descriptor))               \
            return TT_NEXT(name)(descriptor, TT_LIST arguments);                    \
        ssize_t result = TT_NEXT(name)(descriptor, TT_LIST arguments);              \
        tt_posix_end_access(&call, (struct tt_access){.size = result, __VA_ARGS__}, \
                            TT_##DIRECTION);                                        \
        return result;                                                              \
    }

// clang-format off
#define QUICK_PLAIN(name, DIRECTION) \
    QUICK_TRANSFER(name, DIRECTION, (void *buffer, size_t size), (buffer, size), \
                   false, TT_AT_POSITION)
#define QUICK_POSITIONED(name, DIRECTION) \
    QUICK_TRANSFER(name, DIRECTION, (void *buffer, size_t size, off_t at), (buffer, size, at), \
                   true, at)
#define PLAIN(name, DIRECTION) \
    TRANSFER(name, DIRECTION, (void *buffer, size_t size), (buffer, size), \
             .offset = TT_AT_POSITION, .addresses = (uintptr_t)buffer)
#define POSITIONED(name, DIRECTION) \
    TRANSFER(name, DIRECTION, (void *buffer, size_t size, off_t at), (buffer, size, at), \
             .offset = at, .addresses = (uintptr_t)buffer)
#define POSITIONED_CHECKED(name) \
    TRANSFER(name, READ, (void *buffer, size_t size, off_t at, size_t room), \
             (buffer, size, at, room), .offset = at, .addresses = (uintptr_t)buffer)
#define VECTOR(name, DIRECTION) \
    TRANSFER(name, DIRECTION, (const struct iovec *vector, int count), (vector, count), \
             .offset = TT_AT_POSITION, .addresses = addresses_of(vector, count, result))
#define POSITIONED_VECTOR(name, DIRECTION) \
    TRANSFER(name, DIRECTION, (const struct iovec *vector, int count, off_t at), \
             (vector, count, at), .offset = at, .addresses = addresses_of(vector, count, result))
#define FLAGGED_VECTOR(name, DIRECTION) \
    TRANSFER(name, DIRECTION, (const struct iovec *vector, int count, off_t at, int flags), \
             (vector, count, at, flags), .offset = at, .appends = flags & APPEND_THIS_WRITE, \
             .addresses = addresses_of(vector, count, result))

QUICK_PLAIN(read, READ)
PLAIN(__read, READ)
QUICK_PLAIN(write, WRITE)
PLAIN(__write, WRITE)
TRANSFER(__read_chk, READ, (void *buffer, size_t size, size_t room),
         (buffer, size, room), .offset = TT_AT_POSITION, .addresses = (uintptr_t)buffer)
QUICK_POSITIONED(pread, READ)
QUICK_POSITIONED(pread64, READ)
POSITIONED(__pread64, READ)
QUICK_POSITIONED(pwrite, WRITE)
QUICK_POSITIONED(pwrite64, WRITE)
POSITIONED(__pwrite64, WRITE)
POSITIONED_CHECKED(__pread_chk)
POSITIONED_CHECKED(__pread64_chk)
VECTOR(readv, READ)
VECTOR(writev, WRITE)
POSITIONED_VECTOR(preadv, READ)
POSITIONED_VECTOR(preadv64, READ)
POSITIONED_VECTOR(pwritev, WRITE)
POSITIONED_VECTOR(pwritev64, WRITE)
#if __GLIBC_PREREQ(2, 26)
FLAGGED_VECTOR(preadv2, READ)
FLAGGED_VECTOR(preadv64v2, READ)
FLAGGED_VECTOR(pwritev2, WRITE)
FLAGGED_VECTOR(pwritev64v2, WRITE)
#endif
// clang-format on

/* dprintf counts as one write, however many glibc makes of it. */
#define PRINT(name, list_name, parameters, arguments)                                           \
    TT_WRAPPER(int, list_name, WRITE, (TT_LIST parameters, va_list list))                       \
    {                                                                                           \
        struct tt_posix_call call;                                                              \
        bool recorded = tt_posix_begin_on(&call, TT_FUNCTION(list_name), descriptor);           \
        int result = TT_NEXT(list_name)(TT_LIST arguments, list);                               \
        if (recorded)                                                                           \
            tt_posix_end_access(                                                                \
                &call, (struct tt_access){.size = result, .offset = TT_AT_POSITION}, TT_WRITE); \
        return result;                                                                          \
    }                                                                                           \
    TT_WRAPPER(int, name, WRITE, (TT_LIST parameters, ...))                                     \
    {                                                                                           \
        va_list list;                                                                           \
        va_start(list, format);                                                                 \
        int result = tt_wrap_##list_name(TT_LIST arguments, list);                              \
        va_end(list);                                                                           \
        return result;                                                                          \
    }

// clang-format off
PRINT(dprintf, vdprintf, (int descriptor, const char *format), (descriptor, format))
PRINT(__dprintf_chk, __vdprintf_chk, (int descriptor, int level, const char *format),
      (descriptor, level, format))
