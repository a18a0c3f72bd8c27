/* The reader library's interface, over whichever backend knows the file. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/reader/backend.h"
#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/run_tables.h"

static const struct tt_backend *const backends[] = {&tt_native_backend, &tt_darshan_backend};

static bool identify(struct telltale_log *log, struct telltale_error *error)
{
    struct stat status;
    if (fstat(log->fd, &status) != 0)
        return tt_fail_system(error, "cannot read it");
    if (!S_ISREG(status.st_mode))
        return tt_fail(error, TELLTALE_UNREADABLE, "it is %s, not a log",
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
    log->info.size = (uint64_t)status.st_size;
    if (!log->info.size)
        return tt_fail(error, TELLTALE_EMPTY, "the file is empty");
    uint8_t start[64];
    size_t size = log->info.size < sizeof start ? log->info.size : sizeof start;
    if (!tt_read_at(log->fd, start, size, 0))
        return tt_fail_system(error, "cannot read it");
    for (size_t i = 0; i < TT_COUNT(backends) && !log->backend; i++)
        if (backends[i]->recognizes(start, size))
            log->backend = backends[i];
    return log->backend ||
           tt_fail(error, TELLTALE_FOREIGN, "it is not a Telltale log, nor a Darshan log");
}

static struct telltale_log *adopt(int fd, struct tt_schema_cache *cache,
                                  struct telltale_error *error)
{
    struct telltale_log *log = calloc(1, sizeof *log);
    if (!log) {
        close(fd);
        tt_fail_memory(error);
        return NULL;
    }
    log->fd = fd;
    log->cache = cache;
    if (identify(log, error) && log->backend->open(log, error) &&
        (tt_run_record(log->head) ||
         tt_fail(error, TELLTALE_DAMAGED, "its digest has no run record")))
        return log;
    telltale_log_close(log);
    return NULL;
}

struct telltale_log *tt_log_adopt(int fd, struct telltale_error *error)
{
    return adopt(fd, NULL, error);
}

struct telltale_log *tt_log_open_among(const char *path, struct tt_schema_cache *cache,
                                       struct telltale_error *error)
{
    /* Without O_NONBLOCK a named pipe would keep us waiting. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        tt_fail_system(error, "cannot open it");
        return NULL;
    }
    struct telltale_log *log = adopt(fd, cache, error);
    if (log)
        tt_schema_cache_add_tables(cache, log->head);
    return log;
}

struct telltale_log *telltale_log_open(const char *path, struct telltale_error *error)
{
    return tt_log_open_among(path, NULL, error);
}

void telltale_log_close(struct telltale_log *log)
{
    if (!log)
        return;
    if (log->backend && log->backend->close)
        log->backend->close(log);
    free(log->state);
    tt_set_destroy(log->head);
    close(log->fd);
    free(log);
}

const struct telltale_log_info *telltale_log_info(const struct telltale_log *log)
{
    return &log->info;
}

const struct telltale_schema *telltale_log_table(const struct telltale_log *log, size_t index)
{
    for (const struct tt_table *table = log->head->tables; table; table = table->next)
        if (!table->schema->base && index-- == 0)
            return &table->schema->public;
    return NULL;
}

const struct telltale_schema *telltale_log_find_table(const struct telltale_log *log,
                                                      const char *module, const char *name)
{
    const struct tt_table *table = tt_set_find_named(log->head, module, name, false);
    return table ? &table->schema->public : NULL;
}

const struct telltale_record *telltale_log_run(const struct telltale_log *log)
{
    return tt_run_record(log->head);
}

bool telltale_log_end_is_open(const struct telltale_log *log)
{
    return tt_run_end_is_open(telltale_log_run(log));
}

static const struct tt_table *find_digest(struct telltale_log *log,
                                          const struct telltale_schema *table)
{
    struct tt_schema *schema = tt_schema_of(table);
    bool summed = table->scope != TELLTALE_SCOPE_RUN;
    if (summed && log->backend->digest && !tt_set_find(log->head, schema->key, true))
        log->backend->digest(log, schema->base ? schema->base : schema);
    return tt_set_find(log->head, schema->key, summed);
}

const struct telltale_record *telltale_log_digest(struct telltale_log *log,
                                                  const struct telltale_schema *table, size_t index)
{
    if (table != log->last_table)
        log->last_digest = table ? find_digest(log, table) : NULL;
    log->last_table = table;
    return log->last_digest && index < log->last_digest->count ? log->last_digest->records[index]
                                                               : NULL;
}

const struct telltale_record *telltale_log_total(struct telltale_log *log,
                                                 const struct telltale_schema *table)
{
    const struct telltale_record *record;
    for (size_t i = 0; (record = telltale_log_digest(log, table, i)); i++)
        if (record->kind == TELLTALE_RECORD_TOTAL)
            break;
    return record;
}

/* ---- Cursors: first the tables of the whole run, which are in memory, then the file ---- */

struct telltale_cursor {
    const struct tt_backend *backend;
    const struct telltale_schema *wanted;
    const struct tt_table *table;
    size_t index;
    void *streamed;
};

struct telltale_cursor *telltale_cursor_open(struct telltale_log *log,
                                             const struct telltale_schema *table)
{
    struct telltale_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor)
        return NULL;
    *cursor = (struct telltale_cursor){log->backend, table, log->head->tables, 0, NULL};
    if (table && table->scope == TELLTALE_SCOPE_RUN)
        return cursor;
    cursor->streamed = log->backend->cursor_open(log, tt_schema_of(table));
    if (cursor->streamed)
        return cursor;
    free(cursor);
    return NULL;
}

enum telltale_step telltale_cursor_next(struct telltale_cursor *cursor,
                                        const struct telltale_record **record,
                                        struct telltale_error *error)
{
    for (; cursor->table; cursor->table = cursor->table->next, cursor->index = 0) {
        const struct telltale_schema *schema = &cursor->table->schema->public;
        if (schema->scope == TELLTALE_SCOPE_RUN && (!cursor->wanted || cursor->wanted == schema) &&
            cursor->index < cursor->table->count) {
            *record = cursor->table->records[cursor->index++];
            return TELLTALE_STEP_RECORD;
        }
    }
    return cursor->streamed ? cursor->backend->cursor_next(cursor->streamed, record, error)
                            : TELLTALE_STEP_END;
}

void telltale_cursor_close(struct telltale_cursor *cursor)
{
    if (cursor && cursor->streamed)
        cursor->backend->cursor_close(cursor->streamed);
    free(cursor);
}
