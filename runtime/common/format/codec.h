/* Compression of one block. bzip2 is loaded when first needed. */
#ifndef TT_CODEC_H
#define TT_CODEC_H

#include <telltale/log.h>

#include "runtime/common/base/bytes.h"

enum tt_codec { TT_CODEC_NONE = 0, TT_CODEC_ZLIB = 1, TT_CODEC_BZIP2 = 2 };
#define TT_CODEC_NAMES "none zlib bzip2"

const char *tt_codec_name(enum tt_codec codec);
/* Whether this process can both compress and expand with it. */
bool tt_codec_available(enum tt_codec codec);
enum tt_codec tt_codec_or_next_best(enum tt_codec codec);

/* Appends the compressed bytes, or sets `out->failed`. */
void tt_compress(struct tt_buffer *out, enum tt_codec codec, const void *raw, size_t raw_size);
/* Whether `stored` expands to exactly `raw_size` bytes. */
bool tt_expand(enum tt_codec codec, const void *stored, size_t stored_size, void *raw,
               size_t raw_size);

#endif
