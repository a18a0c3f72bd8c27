/* The digest is copied, not recomputed: records merged over ranks no longer hold the spread. */
#include "logutils/commands/convert/log_copy.h"

#include "logutils/commands/convert/anonymize.h"
#include "logutils/reader/backend.h"
#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/log_writer.h"

enum { BATCH_MEMORY = 4 << 20 };

struct copy {
    int fd;
    enum tt_codec codec;
    struct tt_key *key;
    struct telltale_error *error;
    uint64_t head_size, body_size;
};

/* Frees the bytes. */
static bool write_bytes(const struct copy *copy, struct tt_buffer *bytes, uint64_t offset)
{
    bool written = bytes->failed ? tt_fail_memory(copy->error)
                                 : tt_write_at(copy->fd, bytes->data, bytes->size, offset) ||
                                       tt_fail_system(copy->error, "cannot write the log");
    tt_buffer_free(bytes);
    return written;
}

static bool write_head(struct copy *copy, const struct tt_set *digest)
{
    struct tt_buffer bytes = {0};
    tt_encode_head(&bytes, digest, copy->codec, copy->body_size);
    copy->head_size = bytes.size;
    return write_bytes(copy, &bytes, 0);
}

static bool write_batch(struct copy *copy, struct tt_set *batch)
{
    struct tt_buffer bytes = {0};
    if (copy->key)
        tt_anonymize(batch, copy->key);
    tt_encode_body(&bytes, batch, copy->codec);
    uint64_t offset = copy->head_size + copy->body_size;
    copy->body_size += bytes.size;
    return write_bytes(copy, &bytes, offset);
}

static enum telltale_step fill(struct tt_set *batch, struct telltale_cursor *cursor,
                               struct telltale_error *error)
{
    const struct telltale_record *record;
    enum telltale_step step = TELLTALE_STEP_RECORD;
    struct tt_table *table = NULL;
    while (batch && !batch->failed && batch->memory < BATCH_MEMORY &&
           (step = telltale_cursor_next(cursor, &record, error)) == TELLTALE_STEP_RECORD) {
        if (record->schema->scope == TELLTALE_SCOPE_RUN)
            continue;
        if (!table || &table->schema->public != record->schema)
            table = tt_set_table(batch, tt_schema_of(record->schema));
        tt_table_copy(table, record);
    }
    return step;
}

static bool write_body(struct copy *copy, struct telltale_log *log)
{
    struct telltale_cursor *cursor = telltale_cursor_open(log, NULL);
    bool ok = cursor || tt_fail_memory(copy->error);
    for (enum telltale_step step = TELLTALE_STEP_RECORD; ok && step != TELLTALE_STEP_END;) {
        struct tt_set *batch = tt_set_create();
        step = fill(batch, cursor, copy->error);
        ok = step != TELLTALE_STEP_PROBLEM && write_batch(copy, batch);
        tt_set_destroy(batch);
    }
    telltale_cursor_close(cursor);
    return ok;
}

bool tt_copy_log(struct telltale_log *log, int fd, enum tt_codec codec, struct tt_key *key,
                 struct telltale_error *error)
{
    struct copy copy = {.fd = fd, .codec = codec, .key = key, .error = error};
    const struct telltale_schema *table;
    for (size_t i = 0; (table = telltale_log_table(log, i)); i++)
        telltale_log_digest(log, table, 0); /* computes the digest, if the format stores none */
    struct tt_set *digest = tt_set_create();
    tt_set_append(digest, log->head);
    if (key)
        tt_anonymize(digest, key);
    /* The head holds the body's size, so it is written again at the end. Its length is the same. */
    bool written = (digest || tt_fail_memory(error)) && write_head(&copy, digest) &&
                   write_body(&copy, log) && write_head(&copy, digest);
    tt_set_destroy(digest);
    return written;
}
