#include "modules/heap/addresses.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include <telltale/interpose.h>

#include "modules/heap/load_event.h"
#include "modules/heap/lock.h"
#include "modules/lib/stacks/ring.h"
#include "modules/lib/stacks/threads.h"

/* The defaults are primes, so that samples do not keep step with a loop over several arrays. */
struct telltale_setting tt_fault_period = {
    .name = "TELLTALE_HEAP_FAULT_PERIOD",
    .type = TELLTALE_SETTING_NUMBER,
    .fallback = "17",
    .help = "Page faults for each sampled address; 0 samples none.",
    .greatest = 1e12,
};
struct telltale_setting tt_load_period = {
    .name = "TELLTALE_HEAP_LOAD_PERIOD",
    .type = TELLTALE_SETTING_NUMBER,
    .fallback = "10007",
    .help = "Loads for each sampled address, where the processor can; 0 samples none.",
    .greatest = 1e12,
};

enum { RING_BYTES = 32 << 10, READING_PAUSE = 20000000 /* nanoseconds */ };

static const char *const access_names[TT_ACCESSES] = {"page faults", "loads"};
static struct telltale_module *module;
static struct perf_event_attr events[TT_ACCESSES]; /* one with no period is off */
static bool opened[TT_ACCESSES], has_reader;

struct rings {
    struct tt_ring of[TT_ACCESSES];
    struct rings *next;
};
static struct rings *all_rings; /* under the lock */
static TT_THREAD_LOCAL struct rings own_rings;

/* ---- Reading ---- */

static uint64_t word_at(const struct perf_event_mmap_page *header, uint64_t position)
{
    const char *data = (const char *)header + header->data_offset;
    return *(const uint64_t *)(data + position % header->data_size);
}

static void read_ring(struct perf_event_mmap_page *header, enum tt_heap_access kind)
{
    uint64_t head = __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE), tail = header->data_tail;
    if (head - tail + 4 * sizeof head > header->data_size)
        telltale_note(module, "some sampled %s were lost; a longer period keeps them",
                      access_names[kind]);
    for (struct perf_event_header entry; tail < head; tail += entry.size) {
        uint64_t word = word_at(header, tail);
        memcpy(&entry, &word, sizeof entry);
        if (entry.type == PERF_RECORD_SAMPLE)
            tt_count_accesses(tt_blocks_find(word_at(header, tail + sizeof entry)), kind,
                              (int64_t)events[kind].sample_period);
    }
    __atomic_store_n(&header->data_tail, tail, __ATOMIC_RELEASE);
}

/* The rings and their reader outlast the recording. */
static void read_rings(struct rings *rings)
{
    if (!telltale_is_recording(module))
        return;
    for (enum tt_heap_access kind = 0; kind < TT_ACCESSES; kind++)
        if (rings->of[kind].header)
            read_ring(rings->of[kind].header, kind);
}

void tt_addresses_read_own(void)
{
    read_rings(&own_rings);
}

void tt_addresses_read_all(void)
{
    for (struct rings *rings = all_rings; rings; rings = rings->next)
        read_rings(rings);
}

/* The reader thread. It ends with the last of the program's threads, so it never keeps the process
 * alive. */
static void *read_on(void *unused)
{
    for (bool needed = true; needed;) {
        nanosleep(&(struct timespec){.tv_nsec = READING_PAUSE}, NULL);
        if (!tt_heap_lock())
            break;
        tt_addresses_read_all();
        needed = all_rings;
        tt_heap_unlock();
    }
    return unused;
}

void tt_addresses_keep_reading(void)
{
    if ((opened[TT_PAGE_FAULT] || opened[TT_LOAD]) &&
        !__atomic_test_and_set(&has_reader, __ATOMIC_RELAXED))
        tt_threads_start_own(read_on);
}

/* ---- Threads ---- */

void *tt_thread_began(void)
{
    own_rings = (struct rings){0};
    return &own_rings;
}

static void close_rings(struct rings *rings)
{
    for (enum tt_heap_access kind = 0; kind < TT_ACCESSES; kind++)
        tt_ring_close(&rings->of[kind]);
}

void tt_thread_watch(struct tt_followed *thread)
{
    size_t pages = getpagesize() < RING_BYTES ? RING_BYTES / (size_t)getpagesize() : 1;
    struct rings *rings = thread->state;
    if (!tt_heap_lock())
        return;
    for (enum tt_heap_access kind = 0; kind < TT_ACCESSES; kind++) {
        if (!events[kind].sample_period)
            continue;
        const char *fault = tt_ring_open(&rings->of[kind], events[kind], thread->id, pages, 0);
        opened[kind] |= !fault;
        if (fault)
            telltale_note(module, "%s are not sampled%s: %s", access_names[kind],
                          opened[kind] ? " in some threads" : "", fault);
    }
    rings->next = all_rings;
    all_rings = rings;
    tt_heap_unlock();
}

void tt_thread_unwatch(struct tt_followed *thread)
{
    if (!tt_heap_lock())
        return;
    read_rings(thread->state);
    close_rings(thread->state);
    struct rings **link = &all_rings;
    while (*link && *link != thread->state)
        link = &(*link)->next;
    if (*link)
        *link = (*link)->next;
    tt_heap_unlock();
}

void tt_addresses_start(struct telltale_module *owner, bool sampled[TT_ACCESSES])
{
    module = owner;
    events[TT_PAGE_FAULT] = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_type = PERF_SAMPLE_ADDR,
        .sample_period = (uint64_t)tt_fault_period.number,
    };
    events[TT_LOAD] = (struct perf_event_attr){.sample_type = PERF_SAMPLE_ADDR};
    if (tt_load_period.number >= 1 && tt_find_load_event(&events[TT_LOAD]))
        events[TT_LOAD].sample_period = (uint64_t)tt_load_period.number;
    else if (tt_load_period.number >= 1)
        telltale_note(module, "loads are not sampled: the processor lists no mem-loads");
    tt_threads_watch(true);
    memcpy(sampled, opened, sizeof opened);
}

void tt_addresses_forget(void)
{
    all_rings = NULL;
    has_reader = false;
    memset(opened, 0, sizeof opened);
}
