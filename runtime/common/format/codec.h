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

/* Appends the compressed bytes, or sets `out->failed`. Only bzip2 needs its library for that. */
void tt_compress(struct tt_buffer *out, enum tt_codec codec, const void *raw, size_t raw_size);
/* Whether `stored` expands to exactly `raw_size` bytes. */
bool tt_expand(enum tt_codec codec, const void *stored, size_t stored_size, void *raw,
               size_t raw_size);
/* Its part for bzip2, which must be available. */
bool tt_expand_bzip2(const void *stored, size_t stored_size, void *raw, size_t raw_size);

/* From now on, expands zlib's blocks with libdeflate if that is installed: it takes less than half
 * the time. For a tool that reads many logs, before it starts any thread. */
void tt_codec_prefer_libdeflate(void);
/* Takes one zlib stream off the input, if libdeflate is preferred and the stream is whole, fits the
 * room and has the right checksum. Otherwise it leaves the input, and zlib has to tell why. */
bool tt_expand_quickly(struct tt_input *input, void *raw, size_t room, size_t *raw_size);

#endif
