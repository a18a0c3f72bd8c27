/* Making the bytes of a log. log_path.h has the file that they go to. */
#ifndef TT_LOG_WRITER_H
#define TT_LOG_WRITER_H

#include "runtime/common/format/codec.h"
#include "runtime/common/format/set.h"

/* Appends the blocks of these records. A log's body is any number of such runs of blocks. */
void tt_encode_body(struct tt_buffer *out, const struct tt_set *records, enum tt_codec codec);
/* Writes the file's header and digest, for a body of that size, into an empty buffer. */
void tt_encode_head(struct tt_buffer *out, const struct tt_set *digest, enum tt_codec codec,
                    uint64_t body_size);

/* Writes a whole log to the start of an open file. */
bool tt_write_log(int fd, const struct tt_set *digest, const struct tt_set *records,
                  enum tt_codec codec, struct telltale_error *error);

#endif
