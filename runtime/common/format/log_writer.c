#include "runtime/common/format/log_writer.h"

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/container.h"
#include "runtime/common/format/section.h"
#include "runtime/common/format/wide.h"

enum { FULL_DIGEST_BLOCK = 1 << 20 };

/* Empties `raw`. */
static void put_block(struct tt_buffer *out, enum tt_block_kind kind, uint64_t key,
                      enum tt_codec codec, struct tt_buffer *raw)
{
    size_t start = out->size;
    out->failed |= raw->failed || raw->size > TT_MOST_BLOCK;
    if (tt_buffer_extend(out, TT_BLOCK_HEADER_SIZE))
        tt_compress(out, codec, raw->data, raw->size);
    if (!out->failed) {
        size_t stored_size = out->size - start - TT_BLOCK_HEADER_SIZE;
        const struct tt_block_header header = {
            .kind = kind,
            .codec = codec,
            .key = key,
            .stored_size = (uint32_t)stored_size,
            .raw_size = (uint32_t)raw->size,
            .checksum = tt_checksum(out->data + out->size - stored_size, stored_size),
        };
        tt_store_block_header(out->data + start, &header);
    }
    raw->size = 0;
}

void tt_encode_body(struct tt_buffer *out, const struct tt_set *records, enum tt_codec codec)
{
    struct tt_buffer raw = {0};
    out->failed |= !records || records->failed;
    for (const struct tt_table *table = records ? records->tables : NULL; table;
         table = table->next) {
        for (size_t done = 0; done < table->count;) {
            done += tt_put_records_section(&raw, table, done);
            put_block(out, TT_BLOCK_RECORDS, table->schema->key, codec, &raw);
        }
    }
    tt_buffer_free(&raw);
}

static void put_digest_block_if_full(struct tt_buffer *out, enum tt_codec codec,
                                     struct tt_buffer *raw)
{
    if (raw->size >= FULL_DIGEST_BLOCK)
        put_block(out, TT_BLOCK_DIGEST, 0, codec, raw);
}

void tt_encode_head(struct tt_buffer *out, const struct tt_set *digest, enum tt_codec codec,
                    uint64_t body_size)
{
    out->failed |= !digest || digest->failed;
    if (!digest || !tt_buffer_extend(out, TT_FILE_HEADER_SIZE))
        return;
    struct tt_buffer raw = {0};
    for (const struct tt_table *table = digest->tables; table; table = table->next) {
        put_digest_block_if_full(out, codec, &raw);
        if (tt_table_states_schema(table))
            tt_put_schema_section(&raw, table->schema);
    }
    /* The schemas get a block of their own, so that a reader of many logs can find them in its
     * cache without expanding them. */
    put_block(out, TT_BLOCK_DIGEST, 0, codec, &raw);
    for (const struct tt_table *table = digest->tables; table; table = table->next) {
        for (size_t done = 0; done < table->count;) {
            put_digest_block_if_full(out, codec, &raw);
            done += tt_put_records_section(&raw, table, done);
        }
    }
    put_block(out, TT_BLOCK_DIGEST, 0, codec, &raw);
    tt_buffer_free(&raw);
    bool wide = tt_has_wide_values(digest);
    const struct tt_file_header header = {wide ? TT_FORMAT_WIDE_MAJOR : TT_FORMAT_MAJOR,
                                          wide ? 0 : TT_FORMAT_MINOR, out->size,
                                          out->size + body_size};
    tt_store_file_header(out->data, &header);
}

bool tt_write_log(int fd, const struct tt_set *digest, const struct tt_set *records,
                  enum tt_codec codec, struct telltale_error *error)
{
    if (!tt_codec_available(codec))
        return tt_fail(error, TELLTALE_UNSUPPORTED, "the %s library is missing",
                       tt_codec_name(codec));
    struct tt_buffer head = {0}, body = {0};
    tt_encode_body(&body, records, codec);
    tt_encode_head(&head, digest, codec, body.size);
    bool written = true;
    if (head.failed || body.failed)
        written = tt_fail_memory(error);
    else if (!tt_write_at(fd, head.data, head.size, 0) ||
             !tt_write_at(fd, body.data, body.size, head.size))
        written = tt_fail_system(error, "cannot write the log");
    tt_buffer_free(&head);
    tt_buffer_free(&body);
    return written;
}
