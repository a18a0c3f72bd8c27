#include "test/unit/simulated_comm.h"

#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

enum { STACK = 64 << 10, NOBODY = -1 };

static struct rank {
    struct tt_comm comm;
    ucontext_t context;
    void *stack;
    int peer; /* whom it waits for */
    struct tt_buffer *message;
    struct load load;
    int64_t held;
} * ranks;

static ucontext_t scheduler;
static int *ready, ready_count, running = NOBODY, finished;
static void (*rank_main)(struct tt_comm *comm);

/* Whichever of the two comes second hands the message over, and wakes the first. */
static void meet(struct tt_comm *comm, int other, struct tt_buffer *message, bool sending)
{
    struct rank *self = &ranks[comm->rank], *peer = &ranks[other];
    if (peer->peer == comm->rank) {
        struct tt_buffer *from = sending ? message : peer->message,
                         *to = sending ? peer->message : message;
        running = sending ? other : comm->rank; /* whose memory the copy is */
        tt_put_bytes(to, from->data, from->size);
        running = comm->rank;
        to->failed |= from->failed;
        peer->peer = NOBODY;
        ready[ready_count++] = other;
    } else {
        self->peer = other;
        self->message = message;
        swapcontext(&self->context, &scheduler);
    }
    self->load.messages++;
    self->load.bytes += (int64_t)message->size;
}

void tt_comm_send(struct tt_comm *comm, int rank, struct tt_buffer *message)
{
    meet(comm, rank, message, true);
}

void tt_comm_receive(struct tt_comm *comm, int rank, struct tt_buffer *message)
{
    meet(comm, rank, message, false);
}

void simulate_memory(int64_t change)
{
    if (running == NOBODY)
        return;
    struct rank *self = &ranks[running];
    self->held += change;
    if (self->held > self->load.memory)
        self->load.memory = self->held;
}

static void start_rank(void)
{
    rank_main(&ranks[running].comm);
    finished++;
}

static void create_rank(int rank, int size)
{
    struct rank *self = &ranks[rank];
    *self =
        (struct rank){.comm = {.rank = rank, .size = size}, .stack = malloc(STACK), .peer = NOBODY};
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK};
    self->context.uc_link = &scheduler;
    makecontext(&self->context, start_rank, 0);
}

static int64_t processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void resume(int rank)
{
    int64_t start = processor_time();
    running = rank;
    swapcontext(&scheduler, &ranks[rank].context);
    running = NOBODY;
    ranks[rank].load.nanoseconds += processor_time() - start;
}

static int64_t greater(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

struct load simulate_comm(int size, void (*main)(struct tt_comm *comm))
{
    ranks = calloc((size_t)size, sizeof *ranks);
    ready = calloc((size_t)size, sizeof *ready);
    rank_main = main;
    finished = 0;
    for (ready_count = 0; ready_count < size; ready_count++) {
        create_rank(ready_count, size);
        ready[ready_count] = ready_count;
    }
    while (ready_count)
        resume(ready[--ready_count]);
    if (finished != size)
        abort();
    struct load most = {0};
    for (struct rank *rank = ranks; rank < ranks + size; rank++) {
        most = (struct load){greater(most.messages, rank->load.messages),
                             greater(most.bytes, rank->load.bytes),
                             greater(most.memory, rank->load.memory),
                             greater(most.nanoseconds, rank->load.nanoseconds)};
        free(rank->stack);
    }
    free(ranks);
    free(ready);
    return most;
}
