/* What the reader library needs from each log format. */
#ifndef TT_BACKEND_H
#define TT_BACKEND_H

#include "runtime/common/format/schema_cache.h"

/* The library fills `backend`, `fd` and `info.size`; the backend's `open` fills the rest. */
struct telltale_log {
    const struct tt_backend *backend;
    int fd;
    struct telltale_log_info info;
    /* Every table that has records, in order; the records of tables of the whole run, with one in
     * RUN run; and the digest tables, unless `digest` makes them on demand. */
    struct tt_set *head;
    void *state;
    struct tt_schema_cache *cache; /* or NULL */
    /* Caches the last lookup of telltale_log_digest. */
    const struct telltale_schema *last_table;
    const struct tt_table *last_digest;
};

struct tt_backend {
    /* Whether a file that starts with these bytes is of this format. */
    bool (*recognizes)(const uint8_t *start, size_t size);
    bool (*open)(struct telltale_log *log, struct telltale_error *error);
    /* Optional. Frees what `state` points to, also after `open` has failed; the library frees
     * `state`. */
    void (*close)(struct telltale_log *log);
    /* Optional. Adds a table's digest to `head`, if it is not there yet. */
    void (*digest)(struct telltale_log *log, struct tt_schema *table);

    /* Cursors over what is not in `head`. A table of NULL asks for all of it. */
    void *(*cursor_open)(struct telltale_log *log, struct tt_schema *table);
    enum telltale_step (*cursor_next)(void *cursor, const struct telltale_record **record,
                                      struct telltale_error *error);
    void (*cursor_close)(void *cursor);
};

extern const struct tt_backend tt_native_backend, tt_darshan_backend;

/* telltale_log_open for a file that is open. It takes over the descriptor, even on failure. */
struct telltale_log *tt_log_adopt(int fd, struct telltale_error *error);
/* telltale_log_open with a schema cache, for reading many logs. The cache and its logs must stay on
 * one thread. */
struct telltale_log *tt_log_open_among(const char *path, struct tt_schema_cache *cache,
                                       struct telltale_error *error);

#endif
