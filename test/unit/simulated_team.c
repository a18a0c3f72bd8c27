#include "test/unit/simulated_team.h"

#include <stdlib.h>
#include <ucontext.h>

enum { STACK = 64 << 10, NOBODY = -1 };

static struct rank {
    struct tt_team team;
    ucontext_t context;
    void *stack;
    int peer; /* whom it waits for */
    struct tt_buffer *message;
    struct traffic traffic;
} * ranks;

static ucontext_t scheduler;
static int *ready, ready_count, running, finished;
static void (*rank_main)(struct tt_team *team);

/* Whichever of the two comes second hands the message over, and wakes the first. */
static void meet(struct tt_team *team, int other, struct tt_buffer *message, bool sending)
{
    struct rank *self = &ranks[team->rank], *peer = &ranks[other];
    if (peer->peer == team->rank) {
        struct tt_buffer *from = sending ? message : peer->message,
                         *to = sending ? peer->message : message;
        tt_put_bytes(to, from->data, from->size);
        to->failed |= from->failed;
        peer->peer = NOBODY;
        ready[ready_count++] = other;
    } else {
        self->peer = other;
        self->message = message;
        swapcontext(&self->context, &scheduler);
    }
    self->traffic.messages++;
    self->traffic.bytes += message->size;
}

void tt_team_send(struct tt_team *team, int rank, struct tt_buffer *message)
{
    meet(team, rank, message, true);
}

void tt_team_receive(struct tt_team *team, int rank, struct tt_buffer *message)
{
    meet(team, rank, message, false);
}

static void start_rank(void)
{
    rank_main(&ranks[running].team);
    finished++;
}

static void create_rank(int rank, int size)
{
    struct rank *self = &ranks[rank];
    *self =
        (struct rank){.team = {.rank = rank, .size = size}, .stack = malloc(STACK), .peer = NOBODY};
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK};
    self->context.uc_link = &scheduler;
    makecontext(&self->context, start_rank, 0);
}

struct traffic simulate_team(int size, void (*main)(struct tt_team *team))
{
    ranks = calloc((size_t)size, sizeof *ranks);
    ready = calloc((size_t)size, sizeof *ready);
    rank_main = main;
    finished = 0;
    for (ready_count = 0; ready_count < size; ready_count++) {
        create_rank(ready_count, size);
        ready[ready_count] = ready_count;
    }
    while (ready_count) {
        running = ready[--ready_count];
        swapcontext(&scheduler, &ranks[running].context);
    }
    if (finished != size)
        abort();
    struct traffic most = {0};
    for (struct rank *rank = ranks; rank < ranks + size; rank++) {
        most.messages =
            rank->traffic.messages > most.messages ? rank->traffic.messages : most.messages;
        most.bytes = rank->traffic.bytes > most.bytes ? rank->traffic.bytes : most.bytes;
        free(rank->stack);
    }
    free(ranks);
    free(ready);
    return most;
}
