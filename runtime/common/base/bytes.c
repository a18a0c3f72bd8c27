#include "runtime/common/base/bytes.h"

#include <stdlib.h>
#include <string.h>

void tt_buffer_free(struct tt_buffer *buffer)
{
    if (!buffer->fixed)
        free(buffer->data);
    *buffer = (struct tt_buffer){0};
}

static bool grow(struct tt_buffer *buffer, size_t extra)
{
    if (buffer->fixed || extra > SIZE_MAX / 4 - buffer->size)
        return false;
    size_t needed = buffer->size + extra, doubled = 2 * buffer->capacity + 256;
    size_t capacity = needed > doubled ? needed : doubled;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

uint8_t *tt_buffer_extend(struct tt_buffer *buffer, size_t size)
{
    if (buffer->fixed && !buffer->data) {
        buffer->size += size;
        return NULL;
    }
    bool fits = buffer->data && size <= buffer->capacity - buffer->size;
    if (buffer->failed || !(fits || grow(buffer, size))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void tt_put_bytes(struct tt_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *space = tt_buffer_extend(buffer, size);
    if (space && size)
        memcpy(space, bytes, size);
}

void tt_put_varint(struct tt_buffer *buffer, uint64_t value)
{
    uint8_t *space = tt_buffer_extend(buffer, tt_varint_size(value));
    if (space)
        tt_store_varint(space, value);
}

void tt_put_text(struct tt_buffer *buffer, const char *text)
{
    if (!text)
        text = "";
    tt_put_bytes(buffer, text, strlen(text) + 1);
}

const char *tt_get_text(struct tt_input *input)
{
    const char *text = (const char *)input->next;
    size_t left = tt_input_left(input);
    const uint8_t *terminator = left ? memchr(text, '\0', left) : NULL;
    if (!terminator) {
        input->failed = true;
        return "";
    }
    input->next = terminator + 1;
    return text;
}

struct tt_input tt_get_part(struct tt_input *input)
{
    uint64_t size = tt_get_varint(input);
    if (input->failed || size > tt_input_left(input)) {
        input->failed = true;
        return (struct tt_input){.failed = true};
    }
    input->next += size;
    return tt_input_of(input->next - size, size);
}

void tt_store(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

uint64_t tt_load(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

uint64_t tt_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash;
}
