/* Schemas and records with nothing around them, and the merger on whatever they describe. */
#include <string.h>

#include "runtime/common/format/codec.h"
#include "runtime/common/format/section.h"
#include "runtime/common/merge/digest.h"
#include "test/fuzz/fuzz.h"

enum { MOST_MEMORY = 16 << 20, SHARERS = 2 };

static void compress_and_expand(const uint8_t *data, size_t size)
{
    struct tt_buffer stored = {0}, back = {0};
    tt_compress(&stored, TT_CODEC_ZLIB, data, size);
    require(tt_buffer_extend(&back, size) &&
                tt_expand(TT_CODEC_ZLIB, stored.data, stored.size, back.data, size) &&
                memcmp(back.data, data, size) == 0,
            "zlib expands what was compressed");
    tt_buffer_free(&stored);
    tt_buffer_free(&back);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compress_and_expand(data, size);
    struct tt_set *records = tt_set_create();
    if (tt_get_sections(tt_input_of(data, size), records, NULL, MOST_MEMORY, NULL)) {
        struct tt_set *digest = tt_digest_create(records, SHARERS), *copy = tt_set_create();
        struct tt_buffer stored = {0};
        require(digest, "sound records have a digest");
        tt_put_set(&stored, digest);
        require(tt_get_sections(tt_input_of(stored.data, stored.size), copy, NULL, SIZE_MAX, NULL),
                "a digest can be read back");
        tt_buffer_free(&stored);
        tt_set_destroy(copy);
        tt_set_destroy(digest);
    }
    tt_set_destroy(records);
    return 0;
}
