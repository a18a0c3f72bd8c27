/* Reading a log's blocks. It trusts no length, and after damage gives back what it can. */
#ifndef TT_LOG_READER_H
#define TT_LOG_READER_H

#include "runtime/common/format/schema_cache.h"

struct tt_log_file {
    int fd;
    uint64_t size; /* as found, which may differ from the header's */
    struct tt_file_header header;
    enum tt_codec codec; /* the digest's */
    struct tt_schema_cache *cache;
};

/* Fills `file`, and returns the schemas and the digest. `cache` may be NULL. */
struct tt_set *tt_read_digest(struct tt_log_file *file, int fd, uint64_t size,
                              struct tt_schema_cache *cache, struct telltale_error *error);

/* Reports that the file is shorter than its header says. */
bool tt_fail_cut(const struct tt_log_file *file, struct telltale_error *error);

struct tt_body_scan {
    const struct tt_log_file *file;
    const struct tt_set *digest;
    const struct tt_schema *wanted; /* NULL for all tables */
    uint64_t offset;
    bool ended;
};

struct tt_body_scan tt_scan_body(const struct tt_log_file *file, const struct tt_set *digest,
                                 const struct tt_schema *wanted);
/* On TELLTALE_STEP_RECORD, `*records` is a new set with the block's one table; else NULL. */
enum telltale_step tt_next_block(struct tt_body_scan *scan, struct tt_set **records,
                                 struct telltale_error *error);

#endif
