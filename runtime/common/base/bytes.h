/* Little-endian numbers, varints and texts, to and from memory.
 *
 * Failure is sticky on both sides: carry on, and look at `failed` once at the end. */
#ifndef TT_BYTES_H
#define TT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TT_COUNT(array) (sizeof(array) / sizeof *(array))

/* Zeros make an empty buffer that grows. */
struct tt_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
    bool fixed; /* `data` is the caller's; without it, only `size` is counted */
};

void tt_buffer_free(struct tt_buffer *buffer);
/* Adds `size` bytes for the caller to fill, or returns NULL. */
uint8_t *tt_buffer_extend(struct tt_buffer *buffer, size_t size);
void tt_put_bytes(struct tt_buffer *buffer, const void *bytes, size_t size);
void tt_put_varint(struct tt_buffer *buffer, uint64_t value);
/* With its terminator. NULL is written as an empty text. */
void tt_put_text(struct tt_buffer *buffer, const char *text);

static inline size_t tt_varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Returns the byte after it. */
static inline uint8_t *tt_store_varint(uint8_t *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *bytes++ = (uint8_t)(value | 0x80);
    *bytes = (uint8_t)value;
    return bytes + 1;
}

struct tt_input {
    const uint8_t *next, *end;
    bool failed;
};

static inline struct tt_input tt_input_of(const void *bytes, size_t size)
{
    return (struct tt_input){.next = bytes, .end = size ? (const uint8_t *)bytes + size : bytes};
}

static inline size_t tt_input_left(const struct tt_input *input)
{
    return (size_t)(input->end - input->next);
}

static inline uint64_t tt_get_varint(struct tt_input *input)
{
    if (__builtin_expect(input->next < input->end && *input->next < 0x80, 1))
        return *input->next++;
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && input->next < input->end; shift += 7) {
        uint8_t byte = *input->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    input->failed = true;
    return 0;
}

/* A varint that may be no greater than `limit`. */
static inline uint64_t tt_get_bounded(struct tt_input *input, uint64_t limit)
{
    uint64_t value = tt_get_varint(input);
    input->failed |= value > limit;
    return value > limit ? 0 : value;
}

/* Points into the input; empty on failure. */
const char *tt_get_text(struct tt_input *input);
/* A varint length, and that many bytes as an input of their own. */
struct tt_input tt_get_part(struct tt_input *input);

void tt_store(uint8_t *bytes, size_t size, uint64_t value);
uint64_t tt_load(const uint8_t *bytes, size_t size);

/* 64-bit FNV-1a. Start from TT_HASH_START, or continue an earlier hash. */
#define TT_HASH_START 0xcbf29ce484222325U
uint64_t tt_hash(uint64_t hash, const void *bytes, size_t size);

#endif
