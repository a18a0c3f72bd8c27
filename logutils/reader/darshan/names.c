/* The names of a Darshan log: its only part that has to be in memory as a whole. */
#include "logutils/reader/darshan/names.h"

#include <stdlib.h>

#include "runtime/common/base/error.h"

enum { MAX_MEMORY = 1 << 30 };

struct tt_darshan_name {
    struct tt_darshan_name *next;
    uint64_t id;
    char text[];
};

/* Ids are hashes in Darshan's logs, but may be any numbers in those of other writers. */
static uint64_t hash_id(uint64_t id)
{
    uint64_t hash = tt_hash(TT_HASH_START, &id, sizeof id);
    return hash ^ hash >> 32;
}

/* An id can have two entries, since a log may give it an empty name first and a real one later. */
struct key {
    uint64_t id;
    bool empty;
};

static bool has_key(const void *item, const void *wanted)
{
    const struct tt_darshan_name *name = item;
    const struct key *key = wanted;
    return name->id == key->id && !name->text[0] == key->empty;
}

static const char *find(const struct tt_darshan_names *names, uint64_t id, bool empty)
{
    const struct key key = {id, empty};
    const struct tt_darshan_name *name = tt_index_find(&names->by_id, hash_id(id), has_key, &key);
    return name ? name->text : NULL;
}

const char *tt_darshan_names_find(const struct tt_darshan_names *names, uint64_t id)
{
    const char *text = find(names, id, false);
    return text ? text : find(names, id, true);
}

bool tt_darshan_names_add(struct tt_darshan_names *names, uint64_t id, const char *text,
                          size_t length)
{
    if (find(names, id, length == 0))
        return true;
    struct tt_darshan_name *name = malloc(sizeof *name + length + 1);
    if (!name)
        return false;
    *name = (struct tt_darshan_name){.id = id};
    *(char *)mempcpy(name->text, text, length) = '\0';
    *(names->last ? &names->last->next : &names->first) = name;
    names->last = name;
    names->memory += sizeof *name + length + 1;
    return tt_index_add(&names->by_id, hash_id(id), name);
}

static const char *take_name(struct tt_darshan_stream *stream, size_t *length)
{
    const struct tt_darshan_header *header = stream->source->header;
    const char *text = NULL;
    *length = TT_DARSHAN_MAX_RECORD;
    if (header->era == TT_DARSHAN_3_00) {
        const uint8_t *bytes = tt_darshan_take(stream, sizeof(uint32_t));
        *length = bytes ? tt_darshan_load32(bytes, header->big_endian) : 0;
        text = (const char *)tt_darshan_take(stream, *length);
    } else {
        text = tt_darshan_take_text(stream);
    }
    *length = text ? strnlen(text, *length) : 0;
    return text;
}

void tt_darshan_names_read(struct tt_darshan_names *names, struct tt_darshan_stream *stream)
{
    while (tt_darshan_more(stream)) {
        const uint8_t *bytes = tt_darshan_take(stream, sizeof(uint64_t));
        uint64_t id = bytes ? tt_darshan_load64(bytes, stream->source->header->big_endian) : 0;
        size_t length;
        const char *text = take_name(stream, &length);
        if (!text)
            return;
        if (!tt_darshan_names_add(names, id, text, length))
            tt_fail_memory(&stream->problem);
        else if (names->memory > MAX_MEMORY)
            tt_fail(&stream->problem, TELLTALE_UNSUPPORTED,
                    "the Darshan log holds over 1 GiB of names");
    }
}

void tt_darshan_names_each(const struct tt_darshan_names *names,
                           void (*visit)(uint64_t id, const char *text, void *context),
                           void *context)
{
    for (const struct tt_darshan_name *name = names->first; name; name = name->next)
        if (tt_darshan_names_find(names, name->id) == name->text)
            visit(name->id, name->text, context);
}

void tt_darshan_names_free(struct tt_darshan_names *names)
{
    for (struct tt_darshan_name *name; (name = names->first); free(name))
        names->first = name->next;
    names->last = NULL;
    tt_index_free(&names->by_id);
}
