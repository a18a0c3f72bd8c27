/* Decompressing a region, which is any number of zlib or bzip2 streams back to back. */
#include "logutils/reader/darshan/stream.h"

#include <bzlib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"

enum { INPUT_SIZE = 32 << 10, STEP_SIZE = 32 << 10 };

struct tt_darshan_decompressor {
    z_stream zlib;
    bz_stream bzip2;
    bool in_stream;              /* a compressed stream has begun and not ended */
    uint64_t read, decompressed; /* bytes of the region */
    uint64_t confirmed;          /* output of the streams whose checksums have matched */
    struct tt_buffer window;     /* the last of the decompressed bytes */
    struct tt_input input;
    uint8_t input_bytes[INPUT_SIZE];
};

enum outcome { IN_PROGRESS, ENDED, CORRUPT, NO_MEMORY };

/* Each step decompresses some input into `room` bytes, and sets `room` to what is left. */
static enum outcome step_zlib(struct tt_darshan_decompressor *decompressor, uint8_t *out,
                              unsigned *room)
{
    z_stream *zlib = &decompressor->zlib;
    if (!decompressor->in_stream && (zlib->state ? inflateReset(zlib) : inflateInit(zlib)) != Z_OK)
        return NO_MEMORY;
    zlib->next_in = (Bytef *)decompressor->input.next;
    zlib->avail_in = (uInt)tt_input_left(&decompressor->input);
    zlib->next_out = out;
    zlib->avail_out = *room;
    int result = inflate(zlib, Z_NO_FLUSH);
    decompressor->input.next = zlib->next_in;
    *room = zlib->avail_out;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return IN_PROGRESS;
    return result == Z_STREAM_END ? ENDED : result == Z_MEM_ERROR ? NO_MEMORY : CORRUPT;
}

static enum outcome step_bzip2(struct tt_darshan_decompressor *decompressor, uint8_t *out,
                               unsigned *room)
{
    bz_stream *bzip2 = &decompressor->bzip2;
    if (!decompressor->in_stream && BZ2_bzDecompressInit(bzip2, 0, 0) != BZ_OK)
        return NO_MEMORY;
    bzip2->next_in = (char *)decompressor->input.next;
    bzip2->avail_in = (unsigned)tt_input_left(&decompressor->input);
    bzip2->next_out = (char *)out;
    bzip2->avail_out = *room;
    int result = BZ2_bzDecompress(bzip2);
    decompressor->input.next = (const uint8_t *)bzip2->next_in;
    *room = bzip2->avail_out;
    if (result == BZ_OK)
        return IN_PROGRESS;
    BZ2_bzDecompressEnd(bzip2);
    return result == BZ_STREAM_END ? ENDED : result == BZ_MEM_ERROR ? NO_MEMORY : CORRUPT;
}

static enum outcome step_plain(struct tt_darshan_decompressor *decompressor, uint8_t *out,
                               unsigned *room)
{
    size_t left = tt_input_left(&decompressor->input);
    unsigned size = left < *room ? (unsigned)left : *room;
    memcpy(out, decompressor->input.next, size);
    decompressor->input.next += size;
    *room -= size;
    return ENDED;
}

static enum outcome (*const steps[])(struct tt_darshan_decompressor *, uint8_t *, unsigned *) = {
    [TT_CODEC_NONE] = step_plain, [TT_CODEC_ZLIB] = step_zlib, [TT_CODEC_BZIP2] = step_bzip2};

bool tt_darshan_damaged(struct tt_darshan_stream *stream, const char *format, ...)
{
    char cause[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!stream->problem.problem)
        tt_fail(&stream->problem, TELLTALE_DAMAGED, "the Darshan log's %s region is damaged: %s",
                stream->source->label, cause);
    return false;
}

bool tt_darshan_fail_cut(struct telltale_error *error, const struct tt_darshan_source *source)
{
    return tt_fail(error, TELLTALE_CUT,
                   "the Darshan log is cut short: its %s region goes past the end of the file",
                   source->label);
}

/* Refills the input, unless the region is used up. */
static bool read_input(struct tt_darshan_stream *stream)
{
    const struct tt_darshan_source *source = stream->source;
    struct tt_darshan_decompressor *decompressor = stream->decompressor;
    uint64_t size = source->region.length - decompressor->read;
    uint64_t offset = source->region.offset + decompressor->read;
    if (size == 0)
        return true;
    if (offset >= source->file_size)
        return tt_darshan_fail_cut(&stream->problem, source);
    if (size > source->file_size - offset)
        size = source->file_size - offset;
    if (size > INPUT_SIZE)
        size = INPUT_SIZE;
    if (!tt_read_at(source->fd, decompressor->input_bytes, size, offset))
        return tt_fail_system(&stream->problem, "cannot read the %s region", source->label);
    decompressor->read += size;
    decompressor->input = tt_input_of(decompressor->input_bytes, size);
    return true;
}

/* Makes room for one step at the window's end, and keeps at least the bytes not yet taken. */
static uint8_t *make_room(struct tt_darshan_stream *stream)
{
    struct tt_buffer *window = &stream->decompressor->window;
    size_t waiting = (size_t)(stream->end - stream->next);
    if (window->size > waiting && (stream->source->scanned || stream->decompressor->decompressed >
                                                                  stream->source->max_cached)) {
        memmove(window->data, stream->next, waiting);
        window->size = waiting;
    }
    uint8_t *room = tt_buffer_extend(window, STEP_SIZE);
    if (room) {
        stream->next = room - waiting;
        stream->end = room;
    }
    return room;
}

static bool ends_inside_stream(struct tt_darshan_stream *stream)
{
    const struct tt_darshan_source *source = stream->source;
    /* The job of a log with no other region ends wherever the file does. */
    if (source->region.offset + source->region.length == source->file_size &&
        source->region.offset == source->header->job.offset)
        return tt_fail(&stream->problem, TELLTALE_CUT, "the Darshan log is cut short in its job");
    return tt_darshan_damaged(stream, "its compressed data do not end");
}

/* Decompresses a little more. Returns false at the region's end, and on failure. */
static bool decompress(struct tt_darshan_stream *stream)
{
    const struct tt_darshan_source *source = stream->source;
    struct tt_darshan_decompressor *decompressor = stream->decompressor;
    if (tt_input_left(&decompressor->input) == 0 && !read_input(stream))
        return false;
    bool no_input = tt_input_left(&decompressor->input) == 0;
    if (no_input && !decompressor->in_stream)
        return false;

    uint8_t *out = make_room(stream);
    unsigned room = STEP_SIZE;
    enum outcome outcome = out ? steps[source->header->codec](decompressor, out, &room) : NO_MEMORY;
    if (outcome == NO_MEMORY)
        return tt_fail_memory(&stream->problem);
    decompressor->window.size -= room;
    decompressor->decompressed += STEP_SIZE - room;
    stream->end += STEP_SIZE - room;
    decompressor->in_stream = outcome == IN_PROGRESS;
    if (outcome == ENDED)
        decompressor->confirmed = decompressor->decompressed;
    if (outcome == CORRUPT)
        return tt_darshan_damaged(stream, "its compressed data are corrupt");
    if (no_input && room == STEP_SIZE && decompressor->in_stream)
        return ends_inside_stream(stream);

    uint64_t used = decompressor->read - tt_input_left(&decompressor->input);
    if (decompressor->decompressed > TT_DARSHAN_FREE_EXPANSION + source->max_ratio * used)
        return tt_darshan_damaged(stream, "it expands to over %d times its size",
                                  (int)source->max_ratio);
    return true;
}

/* Decompresses until `size` bytes are ready. Returns false at the region's end, and on failure. */
static bool provide(struct tt_darshan_stream *stream, size_t size)
{
    const struct tt_darshan_source *source = stream->source;
    if (stream->problem.problem)
        return false;
    if (source->scanned && stream->taken + size > source->valid_size) {
        stream->problem = source->problem;
        return false;
    }
    while ((size_t)(stream->end - stream->next) < size)
        if (!stream->decompressor || !decompress(stream))
            return false;
    return true;
}

bool tt_darshan_more(struct tt_darshan_stream *stream)
{
    if (!stream->problem.problem)
        stream->record_start = stream->taken;
    return provide(stream, 1);
}

static bool require(struct tt_darshan_stream *stream, size_t size)
{
    if (size > TT_DARSHAN_MAX_RECORD)
        return tt_darshan_damaged(stream, "a record is longer than 1 MiB");
    return provide(stream, size) || tt_darshan_damaged(stream, "it ends inside a record");
}

const uint8_t *tt_darshan_take(struct tt_darshan_stream *stream, size_t size)
{
    if (!require(stream, size))
        return NULL;
    stream->next += size;
    stream->taken += size;
    return stream->next - size;
}

const uint8_t *tt_darshan_peek(struct tt_darshan_stream *stream, size_t size)
{
    return provide(stream, size) ? stream->next : NULL;
}

const char *tt_darshan_take_text(struct tt_darshan_stream *stream)
{
    for (size_t searched = 0; require(stream, searched + 1);) {
        size_t waiting = (size_t)(stream->end - stream->next);
        const uint8_t *end = memchr(stream->next + searched, '\0', waiting - searched);
        if (end)
            return (const char *)tt_darshan_take(stream, (size_t)(end - stream->next) + 1);
        searched = waiting;
    }
    return NULL;
}

void tt_darshan_stream_open(struct tt_darshan_stream *stream, struct tt_darshan_source *source)
{
    *stream = (struct tt_darshan_stream){.source = source};
    if (source->cached.data) {
        stream->next = source->cached.data;
        stream->end = stream->next + source->cached.size;
    } else if ((stream->decompressor = malloc(sizeof *stream->decompressor))) {
        memset(stream->decompressor, 0, offsetof(struct tt_darshan_decompressor, input_bytes));
    } else {
        tt_fail_memory(&stream->problem);
    }
}

void tt_darshan_stream_close(struct tt_darshan_stream *stream)
{
    struct tt_darshan_source *source = stream->source;
    struct tt_darshan_decompressor *decompressor = stream->decompressor;
    if (!source)
        return;
    if (!source->scanned) {
        uint64_t confirmed = decompressor ? decompressor->confirmed : 0;
        source->scanned = true;
        source->problem = stream->problem;
        source->valid_size = stream->record_start < confirmed ? stream->record_start : confirmed;
        if (decompressor && source->valid_size &&
            decompressor->decompressed <= source->max_cached) {
            source->cached = decompressor->window;
            decompressor->window = (struct tt_buffer){0};
        }
    }
    if (decompressor) {
        inflateEnd(&decompressor->zlib);
        BZ2_bzDecompressEnd(&decompressor->bzip2);
        tt_buffer_free(&decompressor->window);
        free(decompressor);
    }
    *stream = (struct tt_darshan_stream){0};
}
