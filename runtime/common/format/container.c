#include "runtime/common/format/container.h"

#include <string.h>
#include <zlib.h>

/* Both headers end with a checksum of what comes before it. */
enum { CHECKED = 28 };

uint32_t tt_checksum(const void *bytes, size_t size)
{
    return (uint32_t)crc32(0, bytes, (uInt)size);
}

static void seal(uint8_t *bytes, const char *magic)
{
    for (size_t i = 0; magic[i]; i++)
        bytes[i] = (uint8_t)magic[i];
    tt_store(bytes + CHECKED, 4, tt_checksum(bytes, CHECKED));
}

static bool is_sealed(const uint8_t *bytes, const char *magic)
{
    return memcmp(bytes, magic, strlen(magic)) == 0 &&
           tt_load(bytes + CHECKED, 4) == tt_checksum(bytes, CHECKED);
}

void tt_store_file_header(uint8_t bytes[TT_FILE_HEADER_SIZE], const struct tt_file_header *header)
{
    tt_store(bytes + 8, 2, header->major);
    tt_store(bytes + 10, 2, header->minor);
    tt_store(bytes + 12, 8, header->body_offset);
    tt_store(bytes + 20, 8, header->size);
    seal(bytes, TT_FILE_MAGIC);
}

bool tt_load_file_header(const uint8_t bytes[TT_FILE_HEADER_SIZE], struct tt_file_header *header)
{
    *header = (struct tt_file_header){
        .major = (uint16_t)tt_load(bytes + 8, 2),
        .minor = (uint16_t)tt_load(bytes + 10, 2),
        .body_offset = tt_load(bytes + 12, 8),
        .size = tt_load(bytes + 20, 8),
    };
    return is_sealed(bytes, TT_FILE_MAGIC);
}

void tt_store_block_header(uint8_t bytes[TT_BLOCK_HEADER_SIZE],
                           const struct tt_block_header *header)
{
    tt_store(bytes + 4, 2, header->kind);
    tt_store(bytes + 6, 2, header->codec);
    tt_store(bytes + 8, 8, header->key);
    tt_store(bytes + 16, 4, header->stored_size);
    tt_store(bytes + 20, 4, header->raw_size);
    tt_store(bytes + 24, 4, header->checksum);
    seal(bytes, TT_BLOCK_MAGIC);
}

bool tt_load_block_header(const uint8_t bytes[TT_BLOCK_HEADER_SIZE], struct tt_block_header *header)
{
    *header = (struct tt_block_header){
        .kind = (enum tt_block_kind)tt_load(bytes + 4, 2),
        .codec = (enum tt_codec)tt_load(bytes + 6, 2),
        .key = tt_load(bytes + 8, 8),
        .stored_size = (uint32_t)tt_load(bytes + 16, 4),
        .raw_size = (uint32_t)tt_load(bytes + 20, 4),
        .checksum = (uint32_t)tt_load(bytes + 24, 4),
    };
    return is_sealed(bytes, TT_BLOCK_MAGIC);
}
