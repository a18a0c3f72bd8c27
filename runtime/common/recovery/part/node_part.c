#include "runtime/common/recovery/part/node_part.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/section.h"
#include "runtime/common/recovery/spool/spool_folder.h"

#define MAGIC "TTPART01"

/* How much zlib, and then columns of equal values, can expand. */
enum { MOST_EXPANSION = 1100, MOST_DECODED_GROWTH = 1024, SPARE_MEMORY = 16 << 20 };

struct entry {
    int64_t order;
    size_t offset, size; /* of its frame */
};

static struct entry *entries_of(const struct tt_node_part *part)
{
    return (struct entry *)part->index.data;
}

void tt_part_free(struct tt_node_part *part)
{
    tt_set_destroy(part->tables);
    tt_buffer_free(&part->sources);
    tt_buffer_free(&part->index);
    tt_buffer_free(&part->frames);
    *part = (struct tt_node_part){0};
}

/* ---- Frames ---- */

static void put_sized(struct tt_buffer *out, const struct tt_buffer *bytes)
{
    tt_put_varint(out, bytes->size);
    tt_put_bytes(out, bytes->data, bytes->size);
    out->failed |= bytes->failed;
}

/* Frees `raw`. */
static void put_frame(struct tt_buffer *out, struct tt_buffer *raw)
{
    struct tt_buffer packed = {0};
    if (!raw->failed)
        tt_compress(&packed, TT_CODEC_ZLIB, raw->data, raw->size);
    tt_put_varint(out, raw->size);
    put_sized(out, packed.size && packed.size < raw->size ? &packed : raw);
    tt_buffer_free(&packed);
    tt_buffer_free(raw);
}

bool tt_get_frame(struct tt_input *input, struct tt_buffer *raw)
{
    size_t size = tt_get_bounded(input, TT_LARGEST_SPOOL);
    struct tt_input stored = tt_get_part(input);
    size_t stored_size = tt_input_left(&stored);
    return !input->failed && size / MOST_EXPANSION <= stored_size && tt_buffer_extend(raw, size) &&
           tt_expand(stored_size == size ? TT_CODEC_NONE : TT_CODEC_ZLIB, stored.next, stored_size,
                     raw->data, size);
}

/* ---- Processes ---- */

static const char *keep_text(struct tt_node_part *part, const char *text)
{
    text = tt_set_text(part->tables, text);
    return text ? text : "";
}

void tt_part_describe(struct tt_node_part *part, const struct tt_buffer *image)
{
    if (part->tables || !(part->tables = tt_set_create()))
        return;
    const struct tt_spool_header *header = (const void *)image->data;
    part->serial = header->flags & TT_SPOOL_SERIAL;
    part->codec = (enum tt_codec)header->codec;
    part->destination = (struct tt_destination){
        keep_text(part, tt_spool_text(image->data, image->size, header->log_dir)),
        keep_text(part, tt_spool_text(image->data, image->size, header->log_file))};
}

static void put_records(struct tt_buffer *out, struct tt_node_part *part, const struct tt_set *set)
{
    struct tt_buffer sections = {.failed = set && set->failed};
    for (const struct tt_table *table = set ? set->tables : NULL; table; table = table->next) {
        tt_set_table(part->tables, table->schema->base ? table->schema->base : table->schema);
        for (size_t done = 0; done < table->count;)
            done += tt_put_records_section(&sections, table, done);
    }
    put_sized(out, &sections);
    tt_buffer_free(&sections);
}

/* Indexes the frame that lies from `offset` to the end. Most come in order. */
static bool index_frame(struct tt_node_part *part, int64_t order, size_t offset)
{
    if (part->frames.failed || !tt_buffer_extend(&part->index, sizeof(struct entry)))
        return false;
    struct entry *at = entries_of(part) + part->count++;
    for (; at > entries_of(part) && at[-1].order > order; at--)
        *at = at[-1];
    *at = (struct entry){order, offset, part->frames.size - offset};
    return true;
}

bool tt_part_add(struct tt_node_part *part, const struct tt_process *process,
                 struct telltale_error *error)
{
    struct tt_buffer raw = {0};
    size_t offset = part->frames.size;
    put_records(&raw, part, process->records);
    put_records(&raw, part, process->logged);
    put_frame(&part->frames, &raw);
    int64_t order = part->serial ? tt_process_start(process) : process->process->rank;
    order = process->folded ? INT64_MAX : order > 0 && order < INT64_MAX ? order : 0;
    return (part->tables && !part->tables->failed && index_frame(part, order, offset)) ||
           tt_fail_memory(error);
}

void tt_part_drop_last(struct tt_node_part *part)
{
    part->count--;
    part->index.size -= sizeof(struct entry);
}

int64_t tt_part_order(const struct tt_node_part *part, size_t index)
{
    return entries_of(part)[index].order;
}

/* No sections leave `*set` NULL. */
static bool get_records(struct tt_set **set, const struct tt_node_part *part,
                        struct tt_input sections, struct telltale_error *error)
{
    size_t size = tt_input_left(&sections);
    return !size || tt_get_sections(sections, *set = tt_set_create(), part->tables,
                                    MOST_DECODED_GROWTH * size + SPARE_MEMORY, error);
}

bool tt_part_get(const struct tt_node_part *part, size_t index, struct tt_process *process,
                 struct telltale_error *error)
{
    const struct entry *entry = entries_of(part) + index;
    struct tt_input frame = tt_input_of(part->frames.data + entry->offset, entry->size);
    struct tt_buffer raw = {0};
    *process = (struct tt_process){.folded = entry->order == INT64_MAX};
    bool sound = tt_get_frame(&frame, &raw) ||
                 tt_fail(error, TELLTALE_DAMAGED, "a process of a node's part is damaged");
    struct tt_input input = tt_input_of(raw.data, raw.size);
    sound = sound && get_records(&process->records, part, tt_get_part(&input), error) &&
            get_records(&process->logged, part, tt_get_part(&input), error) &&
            tt_process_check(process, error);
    tt_buffer_free(&raw);
    if (!sound)
        tt_process_free(process);
    return sound;
}

/* ---- The whole ---- */

void tt_part_store(struct tt_buffer *out, const struct tt_node_part *part)
{
    struct tt_buffer heading = {0};
    tt_put_varint(&heading, part->count);
    tt_put_varint(&heading, part->serial);
    tt_put_varint(&heading, part->codec);
    tt_put_text(&heading, part->destination.directory);
    tt_put_text(&heading, part->destination.file);
    put_sized(&heading, &part->sources);
    tt_put_set(&heading, part->tables);
    tt_put_bytes(out, MAGIC, strlen(MAGIC));
    put_frame(out, &heading);
    for (const struct entry *entry = entries_of(part); entry < entries_of(part) + part->count;
         entry++) {
        tt_put_varint(out, (uint64_t)entry->order);
        tt_put_bytes(out, part->frames.data + entry->offset, entry->size);
    }
}

/* Returns how many processes follow, or -1. */
static int64_t load_heading(struct tt_node_part *part, struct tt_input input,
                            const struct tt_set *known)
{
    int64_t count = (int64_t)tt_get_bounded(&input, INT32_MAX);
    part->tables = tt_set_create();
    part->serial = tt_get_varint(&input);
    part->codec = (enum tt_codec)tt_get_bounded(&input, UINT16_MAX);
    part->destination.directory = keep_text(part, tt_get_text(&input));
    part->destination.file = keep_text(part, tt_get_text(&input));
    struct tt_input sources = tt_get_part(&input);
    tt_put_bytes(&part->sources, sources.next, tt_input_left(&sources));
    return !input.failed && tt_get_sections(input, part->tables, known, SPARE_MEMORY, NULL) ? count
                                                                                            : -1;
}

static bool load_entry(struct tt_node_part *part, struct tt_input *input)
{
    int64_t order = (int64_t)tt_get_bounded(input, INT64_MAX);
    const uint8_t *frame = input->next;
    size_t offset = part->frames.size;
    tt_get_varint(input);
    tt_get_part(input);
    tt_put_bytes(&part->frames, frame, (size_t)(input->next - frame));
    return !input->failed && (!part->count || order >= tt_part_order(part, part->count - 1)) &&
           index_frame(part, order, offset);
}

bool tt_part_load(struct tt_node_part *part, struct tt_input input, const struct tt_set *known,
                  struct telltale_error *error)
{
    if (tt_input_left(&input) < strlen(MAGIC) || memcmp(input.next, MAGIC, strlen(MAGIC)) != 0)
        return tt_fail(error, TELLTALE_FOREIGN, "it is not a node's part of a log");
    input.next += strlen(MAGIC);
    struct tt_buffer heading = {0};
    int64_t count = tt_get_frame(&input, &heading)
                        ? load_heading(part, tt_input_of(heading.data, heading.size), known)
                        : -1;
    tt_buffer_free(&heading);
    while (count > 0 && load_entry(part, &input))
        count--;
    if (count == 0)
        return true;
    tt_part_free(part);
    return tt_fail(error, TELLTALE_DAMAGED, "a node's part of the log is damaged");
}

/* ---- Files ---- */

bool tt_part_write(const struct tt_node_part *part, int folder, const char *name)
{
    char temporary[NAME_MAX + 1];
    snprintf(temporary, sizeof temporary, "%s" TT_TEMPORARY_SUFFIX, name);
    struct tt_buffer bytes = {0};
    tt_part_store(&bytes, part);
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    int fd = bytes.failed ? -1 : openat(folder, temporary, flags, 0600);
    bool written = fd >= 0 && tt_write_at(fd, bytes.data, bytes.size, 0) && tt_sync(fd) &&
                   renameat(folder, temporary, folder, name) == 0;
    int cause = errno;
    if (written)
        tt_sync(folder);
    else
        unlinkat(folder, temporary, 0);
    if (fd >= 0)
        close(fd);
    tt_buffer_free(&bytes);
    errno = cause;
    return written;
}

bool tt_part_read(struct tt_node_part *part, int folder, const char *name,
                  const struct tt_set *known, struct telltale_error *error)
{
    struct tt_buffer bytes = {0};
    bool read = tt_spool_read(folder, name, &bytes, error) &&
                tt_part_load(part, tt_input_of(bytes.data, bytes.size), known, error);
    tt_buffer_free(&bytes);
    return read;
}

void tt_part_new_name(char name[NAME_MAX + 1], const char *prefix)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t chance;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) != sizeof chance)
        chance = (uint64_t)now.tv_nsec << 32 | (uint64_t)getpid();
    snprintf(name, NAME_MAX + 1, "%s-%016" PRIx64 TT_PART_SUFFIX, prefix, chance);
}
