/* The name of each record id of a Darshan log. */
#ifndef TT_DARSHAN_NAMES_H
#define TT_DARSHAN_NAMES_H

#include "logutils/reader/darshan/stream.h"
#include "runtime/common/base/index.h"

/* Zeros make an empty one. */
struct tt_darshan_names {
    struct tt_index by_id;
    struct tt_darshan_name *first, *last;
    size_t memory;
};

/* The first name of an id that is not empty wins. Returns false if memory runs out. */
bool tt_darshan_names_add(struct tt_darshan_names *names, uint64_t id, const char *text,
                          size_t length);
/* Returns NULL for an unknown id. */
const char *tt_darshan_names_find(const struct tt_darshan_names *names, uint64_t id);
/* Adds the names of a name region, until its end or the stream's failure. */
void tt_darshan_names_read(struct tt_darshan_names *names, struct tt_darshan_stream *stream);
/* Visits the name of each id, in the order in which they came. */
void tt_darshan_names_each(const struct tt_darshan_names *names,
                           void (*visit)(uint64_t id, const char *text, void *context),
                           void *context);
void tt_darshan_names_free(struct tt_darshan_names *names);

#endif
