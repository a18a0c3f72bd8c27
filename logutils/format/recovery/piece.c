#include "logutils/format/recovery/piece.h"

#include <string.h>
#include <unistd.h>

#include "logutils/format/codec.h"
#include "logutils/format/error.h"
#include "logutils/format/file_io.h"
#include "logutils/format/recovery/spool_folder.h"

#define PIECE_MAGIC "TTPIECE1"

enum { MOST_EXPANSION = 1100 /* of zlib */ };

void tt_piece_add(struct tt_buffer *piece, const void *image, size_t size, bool whole)
{
    struct tt_buffer packed = {0};
    tt_compress(&packed, tt_codec_or_next_best(TT_CODEC_ZLIB), image, size);
    bool shrank = !packed.failed && packed.size < size;
    size_t stored_size = shrank ? packed.size : size;
    if (!piece->size)
        tt_put_bytes(piece, PIECE_MAGIC, strlen(PIECE_MAGIC));
    tt_put_varint(piece, whole);
    tt_put_varint(piece, size);
    tt_put_varint(piece, stored_size);
    tt_put_bytes(piece, shrank ? packed.data : image, stored_size);
    tt_buffer_free(&packed);
}

bool tt_piece_unpack(const struct tt_buffer *piece, struct tt_processes *list,
                     struct telltale_error *error)
{
    size_t magic = strlen(PIECE_MAGIC);
    if (piece->failed)
        return tt_fail_memory(error);
    if (piece->size < magic || memcmp(piece->data, PIECE_MAGIC, magic) != 0)
        return tt_fail(error, TELLTALE_FOREIGN, "it is not a piece of a log");
    bool sound = true;
    for (struct tt_input input = tt_input_of(piece->data + magic, piece->size - magic);
         sound && tt_input_left(&input);) {
        bool whole = tt_get_varint(&input);
        size_t size = tt_get_bounded(&input, TT_LARGEST_SPOOL);
        struct tt_input stored = tt_get_part(&input);
        enum tt_codec codec = tt_input_left(&stored) == size ? TT_CODEC_NONE : TT_CODEC_ZLIB;
        struct tt_buffer image = {0};
        if (input.failed || size / MOST_EXPANSION > tt_input_left(&stored) ||
            !tt_buffer_extend(&image, size) ||
            !tt_expand(codec, stored.next, tt_input_left(&stored), image.data, size))
            sound = tt_fail(error, TELLTALE_DAMAGED, "a piece of the log is damaged");
        else
            sound = tt_processes_add(list, image.data, size, whole, error);
        tt_buffer_free(&image);
    }
    return sound;
}

bool tt_piece_read(int folder, const char *name, struct tt_buffer *piece)
{
    uint64_t size;
    int fd = tt_open_owned(folder, name, geteuid(), &size);
    if (fd < 0)
        return false;
    bool read = size <= TT_LARGEST_SPOOL && tt_buffer_extend(piece, size) &&
                tt_read_at(fd, piece->data, size, 0);
    close(fd);
    return read;
}

bool tt_piece_write(int fd, const struct tt_buffer *piece)
{
    size_t magic = strlen(PIECE_MAGIC);
    return tt_write_at(fd, piece->data + magic, piece->size - magic, magic) && tt_sync(fd) &&
           tt_write_at(fd, piece->data, magic, 0) && tt_sync(fd);
}
