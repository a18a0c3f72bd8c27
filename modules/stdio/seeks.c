/* Wraps the calls that move or flush a stream. */
#include "modules/stdio/call.h"

static bool begin(struct tt_stdio_call *call, struct telltale_function *function, FILE *stream)
{
    if (!tt_stdio_begin(call, function, stream))
        return false;
    tt_stdio_start_clock(call);
    return true;
}

static void end_seek(struct tt_stdio_call *call, bool failed)
{
    struct tt_stdio_record *record = tt_stdio_record_of(call);
    record->meta_time += telltale_stop_clock(&call->core);
    if (failed) {
        record->errors++;
    } else {
        record->seeks++;
        tt_stdio_take_position(call);
    }
    tt_stdio_leave_timed(call);
}

static void end_flush(struct tt_stdio_call *call, bool failed)
{
    struct tt_stdio_record *record = tt_stdio_record_of(call);
    record->write_time += telltale_stop_clock(&call->core);
    if (failed) {
        record->errors++;
    } else {
        record->flushes++;
        tt_stamp(&record->write_start, &record->write_end, &call->core);
    }
    tt_stdio_leave_timed(call);
}

#define MOVE(name, parameters, arguments)                        \
    TT_WRAPPER(int, name, META, parameters)                      \
    {                                                            \
        struct tt_stdio_call call;                               \
        bool recorded = begin(&call, TT_FUNCTION(name), stream); \
        int result = TT_NEXT(name) arguments;                    \
        if (recorded)                                            \
            end_seek(&call, result != 0);                        \
        return result;                                           \
    }

#define FLUSH(name)                                                                      \
    TT_WRAPPER(int, name, WRITE, (FILE * stream))                                        \
    {                                                                                    \
        struct tt_stdio_call call;                                                       \
        if (!begin(&call, TT_FUNCTION(name), stream))                                    \
            return stream ? TT_NEXT(name)(stream) : tt_streams_flush_all(TT_NEXT(name)); \
        int result = TT_NEXT(name)(stream);                                              \
        end_flush(&call, result != 0);                                                   \
        return result;                                                                   \
    }

TT_WRAPPER(void, rewind, META, (FILE * stream))
{
    struct tt_stdio_call call;
    bool recorded = begin(&call, TT_FUNCTION(rewind), stream);
    TT_NEXT(rewind)(stream);
    if (recorded)
        end_seek(&call, false);
}

// clang-format off
#define SEEK(name) \
    MOVE(name, (FILE *stream, off_t offset, int whence), (stream, offset, whence))
#define SET_POSITION(name) \
    MOVE(name, (FILE *stream, const void *position), (stream, position))

SEEK(fseek)
SEEK(fseeko)
SEEK(fseeko64)
SET_POSITION(fsetpos)
SET_POSITION(fsetpos64)
FLUSH(fflush)
FLUSH(fflush_unlocked)
