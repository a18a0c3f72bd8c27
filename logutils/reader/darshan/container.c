/* The header of a Darshan log, which says where everything else is. */
#include "logutils/reader/darshan/container.h"

#include <ctype.h>
#include <zlib.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"

enum { MAGIC_OFFSET = 8, CODEC_OFFSET = 16, EXTENT_SIZE = 16, VERSION_SIZE = 4 };

/* The names' extent follows the partial flags, the slots' extents follow that, and then come the
 * slots' versions. */
struct shape {
    size_t flags_offset, flags_size, slots;
};
static const struct shape narrow = {.flags_offset = 20, .flags_size = 4, .slots = 16};
static const struct shape wide = {.flags_offset = 24, .flags_size = 8, .slots = TT_DARSHAN_SLOTS};

static const struct {
    const char *version;
    enum tt_darshan_era era;
} versions[] = {
    {"3.00", TT_DARSHAN_3_00}, {"3.10", TT_DARSHAN_3_10}, {"3.20", TT_DARSHAN_3_20},
    {"3.21", TT_DARSHAN_3_20}, {"3.41", TT_DARSHAN_3_41},
};

/* In the order of their numbers in a header. */
static const enum tt_codec codecs[] = {TT_CODEC_ZLIB, TT_CODEC_BZIP2, TT_CODEC_NONE};

/* Extent 0 is that of the names. */
static size_t extent_offset(const struct shape *shape, size_t extent)
{
    return shape->flags_offset + shape->flags_size + extent * EXTENT_SIZE;
}

static size_t version_offset(const struct shape *shape, size_t slot)
{
    return extent_offset(shape, shape->slots + 1) + slot * VERSION_SIZE;
}

static bool starts_with_version(const uint8_t *start, size_t size)
{
    return size >= sizeof "3.41" && isdigit(start[0]) && start[1] == '.' && isdigit(start[2]) &&
           isdigit(start[3]) && start[4] == '\0';
}

static bool has_magic(const uint8_t *start, bool big_endian)
{
    return tt_darshan_load64(start + MAGIC_OFFSET, big_endian) == TT_DARSHAN_MAGIC;
}

/* Before Darshan 3.0 the whole file was one gzip stream. Returns whether this is such a log, and
 * puts its first decompressed bytes in `inside`. */
static bool unwrap_old_log(uint8_t inside[CODEC_OFFSET], const uint8_t *start, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)start,
                       .avail_in = (uInt)size,
                       .next_out = inside,
                       .avail_out = CODEC_OFFSET};
    if (size < 2 || start[0] != 0x1f || start[1] != 0x8b ||
        inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return false;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return stream.avail_out == 0 && starts_with_version(inside, CODEC_OFFSET) &&
           (has_magic(inside, false) || has_magic(inside, true));
}

bool tt_darshan_recognizes(const uint8_t *start, size_t size)
{
    uint8_t inside[CODEC_OFFSET];
    if (!starts_with_version(start, size))
        return unwrap_old_log(inside, start, size);
    return size < CODEC_OFFSET || has_magic(start, false) || has_magic(start, true);
}

static bool read_version(struct tt_darshan_header *header, const uint8_t *start, size_t size,
                         struct telltale_error *error)
{
    uint8_t inside[CODEC_OFFSET];
    bool wrapped = unwrap_old_log(inside, start, size);
    memcpy(header->version, wrapped ? inside : start, strlen("3.41"));
    if (header->version[0] < '3')
        return tt_fail(error, TELLTALE_UNSUPPORTED,
                       "this is a Darshan %c.x log (format %s), and only Darshan 3.x logs can be "
                       "read; use the darshan-parser of Darshan 2",
                       header->version[0], header->version);
    if (wrapped)
        return tt_fail(error, TELLTALE_UNSUPPORTED,
                       "this is a Darshan log inside a gzip file; gunzip it first");
    for (size_t i = 0; i < TT_COUNT(versions); i++) {
        header->era = versions[i].era;
        if (strcmp(header->version, versions[i].version) == 0)
            return true;
    }
    return tt_fail(error, TELLTALE_UNSUPPORTED,
                   "this is a Darshan log of format %s, and only 3.00 to 3.41 can be read",
                   header->version);
}

static struct tt_darshan_region read_extent(const uint8_t *bytes, bool big_endian)
{
    return (struct tt_darshan_region){.offset = tt_darshan_load64(bytes, big_endian),
                                      .length = tt_darshan_load64(bytes + 8, big_endian)};
}

static void read_regions(struct tt_darshan_header *header, const struct shape *shape,
                         const uint8_t *bytes)
{
    bool big = header->big_endian;
    const uint8_t *flags = bytes + shape->flags_offset;
    uint64_t partial =
        shape->flags_size == 8 ? tt_darshan_load64(flags, big) : tt_darshan_load32(flags, big);
    header->names = read_extent(bytes + extent_offset(shape, 0), big);
    for (size_t slot = 0; slot < shape->slots; slot++) {
        struct tt_darshan_region *region = &header->slots[slot];
        *region = read_extent(bytes + extent_offset(shape, slot + 1), big);
        region->version = tt_darshan_load32(bytes + version_offset(shape, slot), big);
        region->partial = partial >> slot & 1;
    }
}

/* The job has no extent of its own: it ends where the next region starts. */
static uint64_t end_of_job(const struct tt_darshan_header *header, uint64_t file_size)
{
    uint64_t end = header->names.offset;
    for (size_t slot = 0; slot < TT_DARSHAN_SLOTS && end == 0; slot++)
        end = header->slots[slot].offset;
    return end ? end : file_size;
}

bool tt_darshan_read_header(struct tt_darshan_header *header, int fd, uint64_t file_size,
                            struct telltale_error *error)
{
    uint8_t bytes[TT_DARSHAN_HEADER_SIZE] = {0};
    size_t size = file_size < sizeof bytes ? file_size : sizeof bytes;
    *header = (struct tt_darshan_header){0};
    if (!tt_read_at(fd, bytes, size, 0))
        return tt_fail_system(error, "cannot read the header");
    if (!read_version(header, bytes, size, error))
        return false;

    const struct shape *shape = header->era == TT_DARSHAN_3_41 ? &wide : &narrow;
    size_t header_size = version_offset(shape, shape->slots);
    if (file_size <= header_size)
        return tt_fail(error, TELLTALE_CUT, "the Darshan log is cut short in its header");
    if (bytes[CODEC_OFFSET] >= TT_COUNT(codecs))
        return tt_fail(error, TELLTALE_UNSUPPORTED, "the Darshan log has unknown compression %d",
                       bytes[CODEC_OFFSET]);
    header->codec = codecs[bytes[CODEC_OFFSET]];
    header->big_endian = has_magic(bytes, true);
    read_regions(header, shape, bytes);

    uint64_t job_end = end_of_job(header, file_size);
    if (job_end <= header_size)
        return tt_fail(error, TELLTALE_DAMAGED,
                       "the Darshan log's header is damaged: it leaves no room for the job");
    header->job.offset = header_size;
    header->job.length = job_end - header_size;
    return true;
}

static void store_extent(uint8_t *bytes, const struct tt_darshan_region *region)
{
    tt_store(bytes, 8, region->offset);
    tt_store(bytes + 8, 8, region->length);
}

void tt_darshan_store_header(uint8_t bytes[TT_DARSHAN_HEADER_SIZE],
                             const struct tt_darshan_header *header)
{
    uint64_t partial = 0;
    memset(bytes, 0, TT_DARSHAN_HEADER_SIZE);
    memcpy(bytes, "3.41", sizeof "3.41");
    tt_store(bytes + MAGIC_OFFSET, 8, TT_DARSHAN_MAGIC);
    while (codecs[bytes[CODEC_OFFSET]] != header->codec)
        bytes[CODEC_OFFSET]++;
    store_extent(bytes + extent_offset(&wide, 0), &header->names);
    for (size_t slot = 0; slot < wide.slots; slot++) {
        const struct tt_darshan_region *region = &header->slots[slot];
        store_extent(bytes + extent_offset(&wide, slot + 1), region);
        tt_store(bytes + version_offset(&wide, slot), VERSION_SIZE, region->version);
        partial |= (uint64_t)region->partial << slot;
    }
    tt_store(bytes + wide.flags_offset, wide.flags_size, partial);
}
