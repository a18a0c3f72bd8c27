/* Reads one region of a Darshan log as a decompressed stream, in bounded memory. */
#ifndef TT_DARSHAN_STREAM_H
#define TT_DARSHAN_STREAM_H

#include "logutils/reader/darshan/container.h"

enum {
    TT_DARSHAN_MAX_RECORD = 1 << 20,
    /* Against decompression bombs: a region may expand to this size plus `max_ratio` times the
     * stored bytes read. */
    TT_DARSHAN_FREE_EXPANSION = 32 << 20,
    TT_DARSHAN_MAX_RATIO = 128,
    TT_DARSHAN_MAX_SPARSE_RATIO = 4096, /* for records that are mostly alike */
};

/* A region, and the result of the first pass over it. Later passes give only the bytes whose
 * checksums matched, and then report the first pass's problem. */
struct tt_darshan_source {
    const char *label; /* for messages */
    int fd;
    uint64_t file_size;
    const struct tt_darshan_header *header;
    struct tt_darshan_region region;
    uint64_t max_ratio;
    size_t max_cached; /* a region that expands to no more than this stays in memory */

    bool scanned;
    uint64_t valid_size; /* decompressed bytes that can be trusted */
    struct telltale_error problem;
    struct tt_buffer cached; /* the owner frees it */
};

/* Failure is sticky, and leaves its cause in `problem`. */
struct tt_darshan_stream {
    struct tt_darshan_source *source;
    const uint8_t *next, *end;
    uint64_t taken;        /* decompressed bytes before `next` */
    uint64_t record_start; /* where the record that is being read starts */
    struct telltale_error problem;
    struct tt_darshan_decompressor *decompressor;
};

void tt_darshan_stream_open(struct tt_darshan_stream *stream, struct tt_darshan_source *source);
/* The first close records the result in the source, so it must come at the region's end or after a
 * failure. */
void tt_darshan_stream_close(struct tt_darshan_stream *stream);

/* Starts a record. Returns false at the region's end, and after a failure. */
bool tt_darshan_more(struct tt_darshan_stream *stream);
/* The next bytes, which last until the next call; or NULL, with a failure. */
const uint8_t *tt_darshan_take(struct tt_darshan_stream *stream, size_t size);
/* The same without taking them; NULL also at the region's end. */
const uint8_t *tt_darshan_peek(struct tt_darshan_stream *stream, size_t size);
/* Takes a text with its terminator. */
const char *tt_darshan_take_text(struct tt_darshan_stream *stream);
/* Fails the stream, since the record cannot be right. Returns false. */
bool tt_darshan_damaged(struct tt_darshan_stream *stream, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Says that the file ends before the region does. Returns false. */
bool tt_darshan_fail_cut(struct telltale_error *error, const struct tt_darshan_source *source);

#endif
