/* The half of codec.h that needs zlib, and that the runtime does without. */
#include "runtime/common/format/codec.h"

#include <dlfcn.h>
#include <string.h>
#include <zlib.h>

static struct {
    void *(*create)(void);
    int (*expand)(void *state, const void *from, size_t from_size, void *to, size_t to_size,
                  size_t *taken, size_t *actual_size);
    void (*destroy)(void *state);
} libdeflate;

void tt_codec_prefer_libdeflate(void)
{
    void *library = dlopen("libdeflate.so.0", RTLD_LAZY | RTLD_LOCAL);
    if (library && (libdeflate.expand = dlsym(library, "libdeflate_zlib_decompress_ex")) &&
        (libdeflate.destroy = dlsym(library, "libdeflate_free_decompressor")))
        libdeflate.create = dlsym(library, "libdeflate_alloc_decompressor");
}

bool tt_expand_quickly(struct tt_input *input, void *raw, size_t room, size_t *raw_size)
{
    void *state = libdeflate.create ? libdeflate.create() : NULL;
    if (!state)
        return false;
    size_t taken;
    bool whole = libdeflate.expand(state, input->next, tt_input_left(input), raw, room, &taken,
                                   raw_size) == 0;
    libdeflate.destroy(state);
    input->next += whole ? taken : 0;
    return whole;
}

bool tt_expand(enum tt_codec codec, const void *stored, size_t stored_size, void *raw,
               size_t raw_size)
{
    if (!tt_codec_available(codec))
        return false;
    struct tt_input input = tt_input_of(stored, stored_size);
    size_t expanded;
    if (codec == TT_CODEC_ZLIB && tt_expand_quickly(&input, raw, raw_size, &expanded))
        return expanded == raw_size;
    if (codec == TT_CODEC_ZLIB) {
        uLongf size = raw_size;
        return uncompress(raw, &size, stored, stored_size) == Z_OK && size == raw_size;
    }
    if (codec == TT_CODEC_BZIP2)
        return tt_expand_bzip2(stored, stored_size, raw, raw_size);
    if (stored_size == raw_size && raw_size)
        memcpy(raw, stored, raw_size);
    return stored_size == raw_size;
}
