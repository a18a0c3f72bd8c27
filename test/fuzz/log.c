/* Our logs: as they come, and with their checksums made right, so that changes reach the blocks. */
#include "runtime/common/format/container.h"
#include "test/fuzz/fuzz.h"

static void seal(uint8_t *bytes, size_t size)
{
    struct tt_file_header file;
    tt_load_file_header(bytes, &file);
    tt_store_file_header(bytes, &file);
    for (size_t offset = TT_FILE_HEADER_SIZE; offset + TT_BLOCK_HEADER_SIZE <= size;) {
        struct tt_block_header block;
        uint8_t *header = bytes + offset;
        tt_load_block_header(header, &block);
        offset += TT_BLOCK_HEADER_SIZE;
        if (block.stored_size <= size - offset)
            block.checksum = tt_checksum(bytes + offset, block.stored_size);
        tt_store_block_header(header, &block);
        offset += block.stored_size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    use_log(data, size);
    if (size >= TT_FILE_HEADER_SIZE) {
        uint8_t *sealed = memcpy(malloc(size), data, size);
        seal(sealed, size);
        use_log(sealed, size);
        free(sealed);
    }
    return 0;
}
