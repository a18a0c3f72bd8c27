/* Making the bytes of a log, and putting them in a file that is whole or absent. */
#ifndef TT_LOG_WRITER_H
#define TT_LOG_WRITER_H

#include "logutils/format/codec.h"
#include "logutils/format/set.h"

/* Appends the blocks of these records. A log's body is any number of such runs of blocks. */
void tt_encode_body(struct tt_buffer *out, const struct tt_set *records, enum tt_codec codec);
/* Writes the file's header and digest, for a body of that size, into an empty buffer. */
void tt_encode_head(struct tt_buffer *out, const struct tt_set *digest, enum tt_codec codec,
                    uint64_t body_size);

/* Writes or reads all of `size` bytes. A write respects the file size limit instead of raising
 * SIGXFSZ; a read that meets the end of the file sets errno to ENODATA. */
bool tt_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
bool tt_read_at(int fd, void *bytes, size_t size, uint64_t offset);
/* Flushes a file or folder to the disk, where the file system can. */
bool tt_sync(int fd);
/* Whether the file size limit allows a file of that size. Sets errno if not. */
bool tt_size_allowed(uint64_t size);

/* Writes a whole log to the start of an open file. */
bool tt_write_log(int fd, const struct tt_set *digest, const struct tt_set *records,
                  enum tt_codec codec, struct telltale_error *error);

#endif
