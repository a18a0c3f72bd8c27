/* Counts the bytes of calls that glibc inlines into a program, such as getc_unlocked.
 *
 * They move a pointer in the stream's buffer, and call the C library only at the buffer's end. So
 * each timed call leaves a mark there. What the pointer has moved by the next one, beyond the bytes
 * that were counted meanwhile, went by unseen. That holds while only one thread uses the stream. */
#include "modules/stdio/call.h"

static bool is_writing(const FILE *stream)
{
    enum { IS_PUTTING = 0x800 }; /* glibc's _IO_CURRENTLY_PUTTING */
    return stream->_flags & IS_PUTTING;
}

static const char *cursor(const FILE *stream)
{
    return is_writing(stream) ? stream->_IO_write_ptr : stream->_IO_read_ptr;
}

void tt_stream_mark(struct tt_stream *entry, const FILE *stream)
{
    if (TELLTALE_LOAD_RELAXED(entry->shared))
        return;
    TELLTALE_STORE_RELAXED(entry->marked_writing, is_writing(stream));
    TELLTALE_STORE_RELAXED(entry->marked_position, TELLTALE_LOAD_RELAXED(entry->position));
    TELLTALE_STORE_RELAXED(entry->mark, cursor(stream));
}

static int64_t unseen_bytes(const struct tt_stream *entry, const FILE *stream)
{
    const char *mark = TELLTALE_LOAD_RELAXED(entry->mark);
    const char *base = is_writing(stream) ? stream->_IO_write_base : stream->_IO_read_base;
    if (!mark || mark < base || is_writing(stream) != TELLTALE_LOAD_RELAXED(entry->marked_writing))
        return 0;
    /* ungetc may have swapped in another buffer. */
    if (mark < stream->_IO_buf_base || cursor(stream) > stream->_IO_buf_end)
        return 0;
    int64_t seen =
        TELLTALE_LOAD_RELAXED(entry->position) - TELLTALE_LOAD_RELAXED(entry->marked_position);
    int64_t unseen = cursor(stream) - mark - seen;
    /* A second thread sets `shared` before it moves the pointer. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return TELLTALE_LOAD_RELAXED(entry->shared) ? 0 : unseen;
}

void tt_stream_catch_up(struct tt_stream *entry, const FILE *stream, struct tt_stdio_state *state)
{
    int64_t bytes = unseen_bytes(entry, stream);
    if (TELLTALE_LIKELY(bytes <= 0))
        return;
    struct tt_stdio_record *record = state->base.record;
    bool writes = is_writing(stream);
    *(writes ? &record->writes : &record->reads) += bytes;
    *(writes ? &record->bytes_written : &record->bytes_read) += bytes;
    *(writes ? &state->carried_out : &state->carried_in) += bytes;
    tt_raise(writes ? &record->max_byte_written : &record->max_byte_read,
             __atomic_add_fetch(&entry->position, bytes, __ATOMIC_RELAXED) - 1);
}

bool tt_stdio_begin_inlined(struct tt_stdio_call *call, struct telltale_function *function,
                            FILE *stream)
{
    /* A static C library's own calls come here too, from within those that are wrapped. */
    struct telltale_thread *thread = telltale_thread_for(&tt_stdio_module);
    if ((thread && telltale_find_mark(thread, &tt_stdio_layer)) ||
        !tt_stdio_begin(call, function, stream))
        return false;
    if (TELLTALE_LOAD_RELAXED(call->entry->shared) &&
        stream->_IO_buf_end - stream->_IO_buf_base > 1)
        tt_io_gap(&tt_stdio_module,
                  "calls that were inlined, as putc_unlocked is, are missing where threads share a "
                  "stream");
    return true;
}
