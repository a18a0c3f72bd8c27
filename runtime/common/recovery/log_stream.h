/* Writing a log from a stream of records, in bounded memory. The records pass twice: first to
 * select the digest's names, and then into the file. */
#ifndef TT_LOG_STREAM_H
#define TT_LOG_STREAM_H

#include "runtime/common/format/codec.h"
#include "runtime/common/merge/name_selection.h"

struct tt_log_stream {
    int fd;
    enum tt_codec codec;
    struct tt_name_selection *selection;
    struct tt_set *summary; /* NULL in the first pass */
    struct tt_set *batch;
    uint64_t body_size; /* written so far, at the file's start */
    int write_error;
};

/* For an empty file. After any failure the steps do nothing, and the last one reports it. */
void tt_stream_open(struct tt_log_stream *stream, int fd, enum tt_codec codec);
void tt_stream_close(struct tt_log_stream *stream);

void tt_stream_add(struct tt_log_stream *stream, const struct telltale_record *record);
/* Passes the batch on if it is full, and says whether it was. Call it only where no process has
 * records of one table on both sides. In the first pass, only names that `sharers` processes hold
 * can go on to be merged. */
bool tt_stream_drain(struct tt_log_stream *stream, uint32_t sharers);
/* `sharers` is as for tt_digest_create. */
void tt_stream_start_second_pass(struct tt_log_stream *stream, uint32_t sharers);
/* Completes the summary with the last records: those that are already merged over processes. */
void tt_stream_sum_up(struct tt_log_stream *stream, struct tt_set *merged);
/* Writes the already merged records, the shared records, and the summary as the digest. */
bool tt_stream_finish(struct tt_log_stream *stream, struct tt_set *merged,
                      struct telltale_error *error);

#endif
