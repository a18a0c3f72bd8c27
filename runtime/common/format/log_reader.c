#include "runtime/common/format/log_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/section.h"

/* The memory that one section takes at its limits. */
enum { MOST_BLOCK_MEMORY = 2 * (TT_MOST_SECTION_TEXT + 8 * TT_MOST_SECTION_VALUES) };

bool tt_fail_cut(const struct tt_log_file *file, struct telltale_error *error)
{
    return tt_fail(error, TELLTALE_CUT, "it is cut short: %" PRIu64 " of %" PRIu64 " bytes",
                   file->size, file->header.size);
}

/* Puts the block's name before what is wrong with it. */
static bool blame(const char *what, uint64_t offset, struct telltale_error *error)
{
    if (!error || error->problem != TELLTALE_DAMAGED)
        return false;
    char cause[sizeof error->message];
    memcpy(cause, error->message, sizeof cause);
    return tt_fail(error, TELLTALE_DAMAGED, "%s at byte %" PRIu64 " is damaged: %s", what, offset,
                   cause);
}

/* Reads the header of a block that must end by `end`. */
static bool read_block_header(const struct tt_log_file *file, uint64_t offset, uint64_t end,
                              struct tt_block_header *header, struct telltale_error *error)
{
    uint8_t bytes[TT_BLOCK_HEADER_SIZE];
    if (end - offset < sizeof bytes)
        return tt_fail(error, TELLTALE_DAMAGED, "it has no room for a header");
    if (offset + sizeof bytes > file->size)
        return tt_fail_cut(file, error);
    if (!tt_read_at(file->fd, bytes, sizeof bytes, offset))
        return tt_fail_system(error, "cannot read it");
    if (!tt_load_block_header(bytes, header))
        return tt_fail(error, TELLTALE_DAMAGED, "its header's checksum is wrong");
    if (header->stored_size > end - offset - sizeof bytes)
        return tt_fail(error, TELLTALE_DAMAGED, "it is longer than the room for it");
    if (offset + sizeof bytes + header->stored_size > file->size)
        return tt_fail_cut(file, error);
    return true;
}

/* The buffer has room for the expanded bytes after the stored ones. */
static bool decode(const struct tt_log_file *file, const struct tt_block_header *header,
                   uint8_t *stored, struct tt_set *set, const struct tt_set *known,
                   struct telltale_error *error)
{
    uint8_t *raw = stored + header->stored_size;
    if (tt_checksum(stored, header->stored_size) != header->checksum)
        return tt_fail(error, TELLTALE_DAMAGED, "its checksum is wrong");
    if (!set)
        return true;
    if (!tt_expand(header->codec, stored, header->stored_size, raw, header->raw_size))
        return tt_fail(error, TELLTALE_DAMAGED, "it does not expand to its stated size");
    return tt_get_sections(tt_input_of(raw, header->raw_size), set,
                           known ? known : tt_schema_cache_tables(file->cache),
                           known ? MOST_BLOCK_MEMORY : TT_MOST_DIGEST, error);
}

/* The digest's first block mostly holds the schemas alone, just as in an earlier log. */
static bool decode_first(const struct tt_log_file *file, const struct tt_block_header *header,
                         uint8_t *stored, struct tt_set *digest, struct telltale_error *error)
{
    const struct tt_set *tables = tt_schema_cache_block(file->cache, header, stored);
    if (tables) {
        tt_set_append(digest, tables);
        return !digest->failed || tt_fail_memory(error);
    }
    if (!decode(file, header, stored, digest, NULL, error))
        return false;
    tt_schema_cache_add_block(file->cache, header, stored, digest);
    return true;
}

/* With no `set`, it only checks the block. */
static bool read_block(const struct tt_log_file *file, uint64_t offset,
                       const struct tt_block_header *header, struct tt_set *set,
                       const struct tt_set *known, struct telltale_error *error)
{
    if (header->raw_size > TT_MOST_BLOCK || header->stored_size > 2U * TT_MOST_BLOCK)
        return tt_fail(error, TELLTALE_DAMAGED, "it is over the limit of %d MiB",
                       TT_MOST_BLOCK >> 20);
    if (set && !tt_codec_available(header->codec))
        return tt_fail(error, TELLTALE_UNSUPPORTED,
                       "it needs compression method %u (%s), which is missing here", header->codec,
                       tt_codec_name(header->codec));
    uint8_t *stored = malloc((size_t)header->stored_size + header->raw_size + 1);
    if (!stored)
        return tt_fail_memory(error);
    bool sound;
    if (!tt_read_at(file->fd, stored, header->stored_size, offset + TT_BLOCK_HEADER_SIZE))
        sound = tt_fail_system(error, "cannot read it");
    else if (set && !known && !set->tables)
        sound = decode_first(file, header, stored, set, error);
    else
        sound = decode(file, header, stored, set, known, error);
    free(stored);
    return sound;
}

/* ---- The head ---- */

static bool read_file_header(struct tt_log_file *file, struct telltale_error *error)
{
    uint8_t bytes[TT_FILE_HEADER_SIZE];
    const struct tt_file_header *header = &file->header;
    if (file->size < sizeof bytes)
        return tt_fail(error, TELLTALE_CUT, "it is cut short within its header");
    if (!tt_read_at(file->fd, bytes, sizeof bytes, 0))
        return tt_fail_system(error, "cannot read it");
    if (!tt_load_file_header(bytes, &file->header))
        return tt_fail(error, TELLTALE_DAMAGED, "its header is damaged");
    if (header->major != TT_FORMAT_MAJOR && header->major != TT_FORMAT_WIDE_MAJOR)
        return tt_fail(error, TELLTALE_UNSUPPORTED,
                       "it has format version %u, which needs a later Telltale", header->major);
    if (header->body_offset < sizeof bytes || header->body_offset > header->size ||
        header->size > INT64_MAX)
        return tt_fail(error, TELLTALE_DAMAGED, "its header is damaged: the sizes disagree");
    return true;
}

static bool read_digest_blocks(struct tt_log_file *file, struct tt_set *digest,
                               struct telltale_error *error)
{
    uint64_t expanded = 0;
    for (uint64_t offset = TT_FILE_HEADER_SIZE; offset < file->header.body_offset;) {
        struct tt_block_header header;
        if (!read_block_header(file, offset, file->header.body_offset, &header, error))
            return blame("the digest", offset, error);
        if (header.kind == TT_BLOCK_DIGEST) {
            file->codec = header.codec;
            expanded += header.raw_size;
            if (expanded > TT_MOST_DIGEST)
                return tt_fail(error, TELLTALE_DAMAGED, "its digest is over the limit of %d MiB",
                               TT_MOST_DIGEST >> 20);
            if (!read_block(file, offset, &header, digest, NULL, error))
                return blame("the digest", offset, error);
        }
        offset += TT_BLOCK_HEADER_SIZE + (uint64_t)header.stored_size;
    }
    return true;
}

struct tt_set *tt_read_digest(struct tt_log_file *file, int fd, uint64_t size,
                              struct tt_schema_cache *cache, struct telltale_error *error)
{
    *file = (struct tt_log_file){.fd = fd, .size = size, .cache = cache};
    struct tt_set *digest = tt_set_create();
    if ((digest || tt_fail_memory(error)) && read_file_header(file, error) &&
        read_digest_blocks(file, digest, error))
        return digest;
    tt_set_destroy(digest);
    return NULL;
}

/* ---- The body ---- */

struct tt_body_scan tt_scan_body(const struct tt_log_file *file, const struct tt_set *digest,
                                 const struct tt_schema *wanted)
{
    return (struct tt_body_scan){file, digest, wanted, file->header.body_offset, false};
}

/* The offset of the next sound block header after `offset`, or the log's end. */
static uint64_t find_next_header(const struct tt_log_file *file, uint64_t offset)
{
    uint8_t window[16 << 10];
    uint64_t end = file->size < file->header.size ? file->size : file->header.size;
    for (offset++; offset + TT_BLOCK_HEADER_SIZE <= end;) {
        size_t size = end - offset < sizeof window ? end - offset : sizeof window;
        if (!tt_read_at(file->fd, window, size, offset))
            break;
        struct tt_block_header header;
        for (size_t i = 0; i + TT_BLOCK_HEADER_SIZE <= size; i++, offset++)
            if (window[i] == (uint8_t)TT_BLOCK_MAGIC[0] &&
                tt_load_block_header(window + i, &header))
                return offset;
    }
    return file->header.size;
}

static bool holds_only(const struct tt_set *records, uint64_t key)
{
    const struct tt_table *table = records->tables;
    return !table || (!table->next && table->schema->key == key && !table->schema->base);
}

static struct tt_set *read_records(const struct tt_body_scan *scan, uint64_t offset,
                                   const struct tt_block_header *header,
                                   struct telltale_error *error)
{
    struct tt_set *records = tt_set_create();
    if ((records || tt_fail_memory(error)) &&
        read_block(scan->file, offset, header, records, scan->digest, error) &&
        (holds_only(records, header->key) ||
         tt_fail(error, TELLTALE_DAMAGED, "it holds another table")))
        return records;
    tt_set_destroy(records);
    const struct tt_table *table = tt_set_find(scan->digest, header->key, false);
    char what[128] = "the block";
    if (table)
        snprintf(what, sizeof what, "the block of %s %s", table->schema->public.module,
                 table->schema->public.name);
    blame(what, offset, error);
    return NULL;
}

/* Moves on to the next block. Returns whether this one's header is sound. */
static bool step(struct tt_body_scan *scan, struct tt_block_header *header,
                 struct telltale_error *error)
{
    const struct tt_log_file *file = scan->file;
    uint64_t offset = scan->offset;
    if (read_block_header(file, offset, file->header.size, header, error)) {
        scan->offset += TT_BLOCK_HEADER_SIZE + (uint64_t)header->stored_size;
        return true;
    }
    scan->ended = error->problem != TELLTALE_DAMAGED;
    scan->offset = scan->ended ? file->header.size : find_next_header(file, offset);
    return blame("the block", offset, error);
}

enum telltale_step tt_next_block(struct tt_body_scan *scan, struct tt_set **records,
                                 struct telltale_error *error)
{
    const struct tt_log_file *file = scan->file;
    struct telltale_error unwanted;
    error = error ? error : &unwanted;
    *records = NULL;
    while (scan->offset < file->header.size) {
        uint64_t offset = scan->offset;
        struct tt_block_header header;
        if (!step(scan, &header, error))
            return TELLTALE_STEP_PROBLEM;
        if (header.kind == TT_BLOCK_RECORDS && (!scan->wanted || scan->wanted->key == header.key)) {
            *records = read_records(scan, offset, &header, error);
            return *records ? TELLTALE_STEP_RECORD : TELLTALE_STEP_PROBLEM;
        }
        if (!scan->wanted && !read_block(file, offset, &header, NULL, NULL, error)) {
            blame("the block", offset, error);
            return TELLTALE_STEP_PROBLEM;
        }
    }
    if (scan->ended || file->size == file->header.size)
        return TELLTALE_STEP_END;
    scan->ended = true;
    if (file->size < file->header.size)
        tt_fail_cut(file, error);
    else
        tt_fail(error, TELLTALE_DAMAGED, "%" PRIu64 " stray bytes follow its end",
                file->size - file->header.size);
    return TELLTALE_STEP_PROBLEM;
}
