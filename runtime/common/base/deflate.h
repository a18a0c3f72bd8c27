/* Writes zlib streams (RFC 1950 and 1951).
 *
 * Much of a log is the noise in the low digits of times, where zlib's own search for matches is
 * slow and in vain. This one gives up early, and needs little memory and no library. It never
 * stores a block as it is, so pure noise grows by about one per cent. */
#ifndef TT_DEFLATE_H
#define TT_DEFLATE_H

#include "runtime/common/base/bytes.h"

/* Appends one stream, or sets `out->failed`. */
void tt_deflate(struct tt_buffer *out, const void *raw, size_t raw_size);

#endif
