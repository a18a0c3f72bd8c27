/* A piece: one node's spool images, packed for their way into the log. */
#ifndef TT_PIECE_H
#define TT_PIECE_H

#include "logutils/format/recovery/processes.h"

#define TT_PIECE_SUFFIX ".telltale-piece"

/* Adds an image to the contents of a piece. */
void tt_piece_add(struct tt_buffer *piece, const void *image, size_t size, bool whole);
/* Adds a piece's processes to the list. */
bool tt_piece_unpack(const struct tt_buffer *piece, struct tt_processes *list,
                     struct telltale_error *error);
bool tt_piece_read(int folder, const char *name, struct tt_buffer *piece);
/* Its magic goes last, so that no reader takes half a piece. */
bool tt_piece_write(int fd, const struct tt_buffer *piece);

#endif
