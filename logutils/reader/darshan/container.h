/* The container format of a Darshan 3.x log: a header, the job, the names, and a region per
 * module. */
#ifndef TT_DARSHAN_CONTAINER_H
#define TT_DARSHAN_CONTAINER_H

#include <string.h>

#include "runtime/common/format/codec.h"

enum {
    TT_DARSHAN_MAGIC = 6567223,
    TT_DARSHAN_SLOTS = 64,
    TT_DARSHAN_HEADER_SIZE = 1328, /* of version 3.41; the earlier ones are shorter */
    TT_DARSHAN_METADATA_SIZE = 1024,
    TT_DARSHAN_MAX_JOB_SIZE = 4096,
};

/* The versions of the container that differ in more than their number. */
enum tt_darshan_era {
    TT_DARSHAN_3_00, /* names have a length instead of a terminator */
    TT_DARSHAN_3_10,
    TT_DARSHAN_3_20, /* and 3.21; the slots moved */
    TT_DARSHAN_3_41, /* more slots, which moved again, and nanoseconds */
    TT_DARSHAN_ERAS
};

struct tt_darshan_region {
    uint64_t offset, length; /* as stored; a length of 0 means absent */
    uint32_t version;
    bool partial; /* the module ran out of room, and left files out */
};

struct tt_darshan_header {
    char version[8];
    enum tt_darshan_era era;
    bool big_endian;
    enum tt_codec codec;
    struct tt_darshan_region job, names, slots[TT_DARSHAN_SLOTS];
};

/* Whether a file that starts with these bytes is a Darshan log, of any version. */
bool tt_darshan_recognizes(const uint8_t *start, size_t size);
bool tt_darshan_read_header(struct tt_darshan_header *header, int fd, uint64_t file_size,
                            struct telltale_error *error);
/* As version 3.41, little-endian. */
void tt_darshan_store_header(uint8_t bytes[TT_DARSHAN_HEADER_SIZE],
                             const struct tt_darshan_header *header);

static inline uint64_t tt_darshan_load64(const uint8_t *bytes, bool big_endian)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? word : __builtin_bswap64(word);
}

static inline uint32_t tt_darshan_load32(const uint8_t *bytes, bool big_endian)
{
    uint32_t half = (uint32_t)tt_load(bytes, sizeof half);
    return big_endian ? __builtin_bswap32(half) : half;
}

#endif
