#include "runtime/mpi/reduction.h"

#include "runtime/common/format/log_writer.h"
#include "runtime/common/format/section.h"
#include "runtime/common/merge/digest.h"

/* A group holds at most GROUP_MEMORY. Past AMPLE_MEMORY a larger one compresses no better, so it
 * grows only to keep the writers few. */
enum { GROUP_MEMORY = 16 << 20, AMPLE_MEMORY = 1 << 20, FEW_WRITERS = 16 };

/* How to serialize and merge what is reduced. `processes` is how many the result covers. */
struct reducer {
    void (*put)(struct tt_buffer *message, const void *own);
    void (*fold)(void *own, const struct tt_buffer *message, uint32_t processes);
};

/* Folds what each `span` ranks have into the first one's, in order of rank. */
static void fold_up(struct tt_comm *comm, int64_t span, void *own, struct reducer reducer)
{
    for (int64_t distance = 1; distance < span && distance < comm->size; distance *= 2) {
        struct tt_buffer message = {0};
        int64_t left = comm->size - comm->rank;
        bool sends = comm->rank & distance;
        if (sends) {
            reducer.put(&message, own);
            tt_comm_send(comm, comm->rank - (int)distance, &message);
        } else if (distance < left) {
            tt_comm_receive(comm, comm->rank + (int)distance, &message);
            reducer.fold(own, &message, (uint32_t)(2 * distance < left ? 2 * distance : left));
        }
        tt_buffer_free(&message);
        if (sends)
            return;
    }
}

void tt_broadcast(struct tt_comm *comm, struct tt_buffer *message)
{
    int64_t distance = 1;
    while (distance < comm->size && !(comm->rank & distance))
        distance *= 2;
    if (comm->rank)
        tt_comm_receive(comm, comm->rank - (int)distance, message);
    while (distance /= 2)
        if (comm->rank + distance < comm->size)
            tt_comm_send(comm, comm->rank + (int)distance, message);
}

struct selecting {
    struct tt_name_selection *selection;
    uint32_t ranks;
};

static void put_selection(struct tt_buffer *message, const void *own)
{
    tt_put_name_selection(message, ((const struct selecting *)own)->selection);
}

static void fold_selection(void *own, const struct tt_buffer *message, uint32_t processes)
{
    struct selecting *selecting = own;
    tt_name_selection_add_message(selecting->selection, message);
    tt_name_selection_prune(selecting->selection, processes, processes == selecting->ranks);
}

static void put_set(struct tt_buffer *message, const void *set)
{
    tt_put_set(message, set);
}

static void fold_summary(void *summary, const struct tt_buffer *message, uint32_t processes)
{
    (void)processes;
    tt_summary_fold(summary, message);
}

static struct tt_name_selection *agree_on_selection(struct tt_comm *comm, struct tt_set *records)
{
    struct tt_name_selection *selection = tt_name_selection_create(records);
    tt_name_selection_prune(selection, 1, comm->size == 1);
    fold_up(comm, comm->size, &(struct selecting){selection, (uint32_t)comm->size},
            (struct reducer){put_selection, fold_selection});
    struct tt_buffer message = {0};
    if (comm->rank == 0)
        tt_put_name_selection(&message, selection);
    tt_broadcast(comm, &message);
    tt_name_selection_clear(selection);
    tt_name_selection_add_message(selection, &message);
    tt_buffer_free(&message);
    return selection;
}

struct tt_set *tt_reduce(struct tt_comm *comm, struct tt_set *records)
{
    struct tt_name_selection *selection = agree_on_selection(comm, records);
    struct tt_set *summary = tt_summary_create(records, selection);
    tt_name_selection_destroy(selection);
    fold_up(comm, comm->size, summary, (struct reducer){put_set, fold_summary});
    if (comm->rank == 0)
        tt_summary_finish(summary, records);
    if (comm->rank == 0 && summary && !summary->failed)
        return summary;
    tt_set_destroy(summary);
    return NULL;
}

int tt_group_size(int ranks, int64_t limit, size_t mean_memory)
{
    for (int size = 1;; size *= 2) {
        size_t room = ranks / size > FEW_WRITERS ? GROUP_MEMORY : AMPLE_MEMORY;
        if (2 * size > limit || mean_memory > room / 2 / (size_t)size)
            return size;
    }
}

/* ---- Gathering a group. Where its ranks hold more than the mean, blocks are encoded on the way,
 * which bounds the memory without a further writer. ---- */

struct heatmap {
    struct tt_buffer *blocks; /* of lower ranks than the records */
    struct tt_set *records;
    enum tt_codec codec;
};

static void encode_gathered(struct heatmap *heatmap)
{
    tt_encode_body(heatmap->blocks, heatmap->records, heatmap->codec);
    tt_set_destroy(heatmap->records);
    heatmap->records = tt_set_create();
}

static void put_gathered(struct tt_buffer *message, const void *own)
{
    const struct heatmap *heatmap = own;
    message->failed |= heatmap->blocks->failed;
    tt_put_varint(message, heatmap->blocks->size);
    tt_put_bytes(message, heatmap->blocks->data, heatmap->blocks->size);
    tt_put_set(message, heatmap->records);
}

static void append_gathered(void *own, const struct tt_buffer *message, uint32_t processes)
{
    (void)processes;
    struct heatmap *heatmap = own;
    struct tt_input input = tt_input_of(message->data, message->failed ? 0 : message->size);
    struct tt_input blocks = tt_get_part(&input);
    struct tt_set *theirs = tt_set_create();
    if (theirs &&
        (input.failed || !tt_get_sections(input, theirs, heatmap->records, SIZE_MAX, NULL)))
        theirs->failed = true;
    bool is_full =
        theirs && heatmap->records && heatmap->records->memory + theirs->memory > GROUP_MEMORY;
    if (is_full || tt_input_left(&blocks))
        encode_gathered(heatmap);
    tt_put_bytes(heatmap->blocks, blocks.next, tt_input_left(&blocks));
    tt_set_append(heatmap->records, theirs);
    tt_set_destroy(theirs);
}

void tt_gather_group(struct tt_comm *comm, struct tt_set *records, int group_size,
                     enum tt_codec codec, struct tt_buffer *body)
{
    struct heatmap heatmap = {body, records, codec};
    fold_up(comm, group_size, &heatmap, (struct reducer){put_gathered, append_gathered});
    if (comm->rank % group_size == 0)
        tt_encode_body(body, heatmap.records, codec);
    else
        tt_buffer_free(body);
    tt_set_destroy(heatmap.records);
}
