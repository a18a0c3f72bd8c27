/* Batches of logs, which one thread submits, others read in any order, and the first collects in
 * the order of submission. So the catalog does not depend on who read what. */
#ifndef TT_QUEUE_H
#define TT_QUEUE_H

#include <pthread.h>

#include "runtime/common/base/bytes.h"

enum { TT_BATCH_LOGS = 32 };

struct tt_batch {
    size_t count;
    uint64_t stamps[TT_BATCH_LOGS];
    uint64_t bytes;         /* of the files */
    struct tt_buffer paths; /* texts */
    struct tt_buffer rows;  /* what tt_read_logs made of them */
    bool done;
};

struct tt_queue {
    pthread_mutex_t lock;
    pthread_cond_t submitted_one, finished_one;
    struct tt_batch *ring;
    size_t capacity;
    size_t submitted, taken, collected; /* they only grow */
    bool closed;
};

bool tt_queue_open(struct tt_queue *queue, size_t capacity);
/* Tells the readers that nothing more will come. Free it when they have ended. */
void tt_queue_close(struct tt_queue *queue);
void tt_queue_free(struct tt_queue *queue);

/* The batch to fill next, or NULL if the oldest has to be collected first. */
struct tt_batch *tt_queue_filling(struct tt_queue *queue);
void tt_queue_submit(struct tt_queue *queue);
/* The oldest batch once it is done; NULL if there is none, or it is not done and `wait` is false.
 * Release it before the next call. */
struct tt_batch *tt_queue_collect(struct tt_queue *queue, bool wait);
void tt_queue_release(struct tt_queue *queue, struct tt_batch *batch);

/* For readers. NULL if the queue is closed, or is empty and `wait` is false. */
struct tt_batch *tt_queue_take(struct tt_queue *queue, bool wait);
void tt_queue_finish(struct tt_queue *queue, struct tt_batch *batch);

#endif
