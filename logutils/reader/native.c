/* The reader's backend for Telltale's own logs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "logutils/reader/backend.h"
#include "logutils/reader/wrapped_sums.h"
#include "runtime/common/base/error.h"
#include "runtime/common/format/log_reader.h"
#include "runtime/common/format/run_tables.h"

struct native {
    struct tt_log_file file;
    char version[16];
    struct telltale_error cut;
};

static bool recognizes(const uint8_t *start, size_t size)
{
    /* Compares only the start of the magic. A text-mode transfer corrupts the rest, and `open`
     * reports that. */
    enum { SIGNATURE_SIZE = 5 };
    return memcmp(start, TT_FILE_MAGIC, size < SIGNATURE_SIZE ? size : SIGNATURE_SIZE) == 0;
}

static bool lets_sums_wrap(const struct tt_log_file *file)
{
    return file->header.major == 1 && file->header.minor == 0;
}

static void repair_digest(struct tt_set *digest)
{
    bool wrapped = false;
    for (const struct tt_table *table = digest->tables; table; table = table->next)
        wrapped |= tt_repair_wrapped_sums(table);
    if (wrapped)
        tt_run_note(digest, TT_WRAPPED_NOTE);
}

static bool open_log(struct telltale_log *log, struct telltale_error *error)
{
    struct native *native = log->state = calloc(1, sizeof *native);
    if (!native)
        return tt_fail_memory(error);
    log->head = tt_read_digest(&native->file, log->fd, log->info.size, log->cache, error);
    snprintf(native->version, sizeof native->version, "%u.%u", native->file.header.major,
             native->file.header.minor);
    log->info.format = "telltale";
    log->info.version = native->version;
    log->info.compression = tt_codec_name(native->file.codec);
    if (log->head && lets_sums_wrap(&native->file))
        repair_digest(log->head);
    if (log->head && native->file.size < native->file.header.size) {
        tt_fail_cut(&native->file, &native->cut);
        log->info.damage = native->cut.message;
    }
    return log->head;
}

struct cursor {
    struct tt_body_scan scan;
    struct tt_set *block;
    const struct tt_table *table;
    size_t index;
};

static void *open_cursor(struct telltale_log *log, struct tt_schema *table)
{
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (cursor)
        cursor->scan = tt_scan_body(&((struct native *)log->state)->file, log->head, table);
    return cursor;
}

static enum telltale_step next_record(void *state, const struct telltale_record **record,
                                      struct telltale_error *error)
{
    struct cursor *cursor = state;
    while (!cursor->table || cursor->index == cursor->table->count) {
        tt_set_destroy(cursor->block);
        cursor->table = NULL;
        cursor->index = 0;
        enum telltale_step step = tt_next_block(&cursor->scan, &cursor->block, error);
        if (step != TELLTALE_STEP_RECORD)
            return step;
        cursor->table = cursor->block->tables;
        if (cursor->table && lets_sums_wrap(cursor->scan.file))
            tt_repair_wrapped_sums(cursor->table);
    }
    *record = cursor->table->records[cursor->index++];
    return TELLTALE_STEP_RECORD;
}

static void close_cursor(void *state)
{
    tt_set_destroy(((struct cursor *)state)->block);
    free(state);
}

const struct tt_backend tt_native_backend = {
    .recognizes = recognizes,
    .open = open_log,
    .cursor_open = open_cursor,
    .cursor_next = next_record,
    .cursor_close = close_cursor,
};
