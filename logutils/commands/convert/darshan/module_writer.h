/* What the writer shares with its scribes, each of which stores the records of one kind of table.
 *
 * The names and mounts come first in the file, so every record is written twice: the rehearsal
 * collects them, and whatever a scribe needs to know beforehand, and keeps no bytes. */
#ifndef TT_MODULE_WRITER_H
#define TT_MODULE_WRITER_H

#include "logutils/commands/convert/darshan/writer.h"
#include "logutils/reader/darshan/reader.h"
#include "runtime/common/format/wide.h"

struct tt_darshan_writer {
    struct telltale_log *log;
    tt_darshan_remark *remark;
    struct telltale_error problem; /* sticky */
    int64_t start, end;            /* of the run, in nanoseconds since 1970 */
    bool probe;
    bool has_apmpi_header;

    /* What the rehearsal collects: */
    struct tt_darshan_names names;
    struct tt_set *facts; /* for texts and records to last in */
    struct tt_table *mounts;
    int64_t ranks;

    /* The table at hand, and its scribe's memory, which lasts through both passes: */
    const struct tt_darshan_module *module;
    const struct telltale_schema *table;
    void *state;
    uint64_t too_large; /* values of the module at hand that were stored as -1 for their size */

    int fd;
    enum tt_codec codec;
    uint64_t offset;      /* at which the next bytes go */
    struct tt_buffer raw; /* what is not yet compressed */
    size_t record;        /* where the words of the last record start in `raw`; or 0 */
};

struct tt_darshan_module_writer {
    size_t state_size;
    /* The version of the module that it writes for that table, or 0 if the table is not its. */
    uint32_t (*accepts)(const struct tt_darshan_module *module,
                        const struct telltale_schema *table);
    void (*begin)(struct tt_darshan_writer *writer); /* optional */
    void (*put)(struct tt_darshan_writer *writer, const struct telltale_record *record);
    void (*end)(struct tt_darshan_writer *writer); /* optional */
};

extern const struct tt_darshan_module_writer tt_fixed_module_writer, tt_lustre_module_writer,
    tt_dxt_module_writer, tt_heatmap_module_writer, tt_timeline_module_writer,
    tt_apmpi_job_module_writer, tt_apmpi_rank_module_writer, tt_mpi_module_writer;

/* Starts a stored record, whose `words` after the id and the rank are zeros. */
void tt_darshan_start(struct tt_darshan_writer *writer, uint64_t id, int32_t rank, const char *name,
                      size_t words);
/* These set words of the record that was started last. Unavailable is stored as -1. */
void tt_darshan_set_integer(struct tt_darshan_writer *writer, size_t word, int64_t value);
/* One that does not fit is stored as -1 too, and makes the module incomplete. */
void tt_darshan_set_amount(struct tt_darshan_writer *writer, size_t word, tt_int128 value);
void tt_darshan_set_real(struct tt_darshan_writer *writer, size_t word, double value);
void tt_darshan_set_bytes(struct tt_darshan_writer *writer, size_t word, const void *bytes,
                          size_t size);
/* Padded to `size` bytes, with a terminator. */
void tt_darshan_set_text(struct tt_darshan_writer *writer, size_t word, const char *text,
                         size_t size);
/* A record's column, which may be -1, stored as a counter of that type is. */
void tt_darshan_set_column(struct tt_darshan_writer *writer, size_t word, enum telltale_type type,
                           const struct telltale_record *record, int column);

/* Appends as much of a text as fits in `room` bytes, as valid UTF-8 with no control character. */
void tt_darshan_put_clean(struct tt_buffer *out, const char *text, size_t room);
/* Appends the job region's bytes. */
void tt_darshan_put_job(struct tt_darshan_writer *writer);

static inline bool tt_is_table(const struct telltale_schema *table, const char *module,
                               const char *name)
{
    return strcmp(table->module, module) == 0 && strcmp(table->name, name) == 0;
}

#endif
