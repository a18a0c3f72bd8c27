#include "runtime/common/recovery/log_stream.h"

#include <errno.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/log_writer.h"
#include "runtime/common/merge/digest.h"

enum { FULL_BATCH = 8 << 20 };

void tt_stream_open(struct tt_log_stream *stream, int fd, enum tt_codec codec)
{
    *stream = (struct tt_log_stream){.fd = fd, .codec = codec, .batch = tt_set_create()};
    stream->selection = tt_name_selection_create(stream->batch);
}

void tt_stream_close(struct tt_log_stream *stream)
{
    tt_name_selection_destroy(stream->selection);
    tt_set_destroy(stream->summary);
    tt_set_destroy(stream->batch);
}

void tt_stream_add(struct tt_log_stream *stream, const struct telltale_record *record)
{
    tt_table_copy(tt_set_table(stream->batch, tt_schema_of(record->schema)), record);
}

/* A batch that has failed is kept, and so fails every later step. */
static void empty_batch(struct tt_log_stream *stream)
{
    if (stream->batch && !stream->batch->failed) {
        tt_set_destroy(stream->batch);
        stream->batch = tt_set_create();
    }
}

static void write_bytes(struct tt_log_stream *stream, const struct tt_buffer *bytes,
                        uint64_t offset)
{
    if (!stream->write_error && bytes->failed)
        stream->write_error = ENOMEM;
    if (!stream->write_error && !tt_write_at(stream->fd, bytes->data, bytes->size, offset))
        stream->write_error = errno;
}

static void write_batch(struct tt_log_stream *stream)
{
    struct tt_buffer blocks = {0};
    tt_encode_body(&blocks, stream->batch, stream->codec);
    write_bytes(stream, &blocks, stream->body_size);
    stream->body_size += blocks.size;
    tt_buffer_free(&blocks);
}

bool tt_stream_drain(struct tt_log_stream *stream, uint32_t sharers)
{
    if (!stream->batch || stream->batch->failed || stream->batch->memory < FULL_BATCH)
        return false;
    if (stream->summary) {
        tt_summary_add(stream->summary, stream->batch, stream->selection);
        write_batch(stream);
    } else {
        tt_name_selection_add(stream->selection, stream->batch);
        tt_name_selection_prune(stream->selection, sharers, false);
    }
    empty_batch(stream);
    return true;
}

void tt_stream_start_second_pass(struct tt_log_stream *stream, uint32_t sharers)
{
    tt_name_selection_add(stream->selection, stream->batch);
    tt_name_selection_prune(stream->selection, sharers, true);
    empty_batch(stream);
    stream->summary = tt_set_create();
}

void tt_stream_sum_up(struct tt_log_stream *stream, struct tt_set *merged)
{
    tt_summary_add(stream->summary, stream->batch, stream->selection);
    tt_summary_add(stream->summary, merged, stream->selection);
}

/* The digest comes first in the file, but is known last. */
static void make_room(struct tt_log_stream *stream, uint64_t room)
{
    enum { STEP = 1 << 20 };
    struct tt_buffer moving = {0};
    for (uint64_t left = stream->body_size; left && !stream->write_error;) {
        moving.size = 0;
        tt_buffer_extend(&moving, left < STEP ? left : STEP);
        left -= moving.size;
        if (!moving.failed && !tt_read_at(stream->fd, moving.data, moving.size, left))
            stream->write_error = errno;
        write_bytes(stream, &moving, left + room);
    }
    tt_buffer_free(&moving);
}

bool tt_stream_finish(struct tt_log_stream *stream, struct tt_set *merged,
                      struct telltale_error *error)
{
    /* Most logs are one batch, which compresses better together with the merged records. */
    if (stream->body_size)
        write_batch(stream);
    else
        tt_set_append(merged, stream->batch);
    tt_summary_finish(stream->summary, merged);

    struct tt_buffer front = {0}, blocks = {0};
    tt_encode_body(&blocks, merged, stream->codec);
    tt_encode_head(&front, stream->summary, stream->codec, blocks.size + stream->body_size);
    tt_put_bytes(&front, blocks.data, blocks.size);
    front.failed |= blocks.failed;
    make_room(stream, front.size);
    write_bytes(stream, &front, 0);
    tt_buffer_free(&front);
    tt_buffer_free(&blocks);
    errno = stream->write_error;
    return (!stream->write_error && tt_sync(stream->fd)) ||
           tt_fail_system(error, "cannot write the log");
}
