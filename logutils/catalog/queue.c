#include "logutils/catalog/queue.h"

#include <stdlib.h>

bool tt_queue_open(struct tt_queue *queue, size_t capacity)
{
    *queue = (struct tt_queue){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .submitted_one = PTHREAD_COND_INITIALIZER,
        .finished_one = PTHREAD_COND_INITIALIZER,
        .ring = calloc(capacity, sizeof *queue->ring),
        .capacity = capacity,
    };
    return queue->ring;
}

void tt_queue_close(struct tt_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->submitted_one);
    pthread_mutex_unlock(&queue->lock);
}

static void empty(struct tt_batch *batch)
{
    tt_buffer_free(&batch->paths);
    tt_buffer_free(&batch->rows);
    *batch = (struct tt_batch){0};
}

void tt_queue_free(struct tt_queue *queue)
{
    for (size_t i = 0; queue->ring && i < queue->capacity; i++)
        empty(&queue->ring[i]);
    free(queue->ring);
}

struct tt_batch *tt_queue_filling(struct tt_queue *queue)
{
    bool full = queue->submitted - queue->collected == queue->capacity;
    return full ? NULL : &queue->ring[queue->submitted % queue->capacity];
}

void tt_queue_submit(struct tt_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->submitted++;
    pthread_cond_signal(&queue->submitted_one);
    pthread_mutex_unlock(&queue->lock);
}

struct tt_batch *tt_queue_collect(struct tt_queue *queue, bool wait)
{
    if (queue->collected == queue->submitted)
        return NULL;
    struct tt_batch *batch = &queue->ring[queue->collected % queue->capacity];
    pthread_mutex_lock(&queue->lock);
    while (wait && !batch->done)
        pthread_cond_wait(&queue->finished_one, &queue->lock);
    batch = batch->done ? batch : NULL;
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void tt_queue_release(struct tt_queue *queue, struct tt_batch *batch)
{
    empty(batch);
    queue->collected++;
}

struct tt_batch *tt_queue_take(struct tt_queue *queue, bool wait)
{
    pthread_mutex_lock(&queue->lock);
    while (wait && !queue->closed && queue->taken == queue->submitted)
        pthread_cond_wait(&queue->submitted_one, &queue->lock);
    bool any = !queue->closed && queue->taken < queue->submitted;
    struct tt_batch *batch = any ? &queue->ring[queue->taken++ % queue->capacity] : NULL;
    pthread_mutex_unlock(&queue->lock);
    return batch;
}

void tt_queue_finish(struct tt_queue *queue, struct tt_batch *batch)
{
    pthread_mutex_lock(&queue->lock);
    batch->done = true;
    pthread_cond_signal(&queue->finished_one);
    pthread_mutex_unlock(&queue->lock);
}
