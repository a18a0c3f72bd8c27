#include "runtime/common/base/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/base/index.h"

/* Below the size at which malloc maps fresh pages, so that one pool's slabs serve the next. */
enum { FIRST_SLAB = 16 << 10, LARGEST_SLAB = 96 << 10 };
/* From here on, a slab that stays half empty is a small share of the pool. */
enum { LARGE_POOL = 2 * LARGEST_SLAB };

struct slab {
    struct slab *next;
    size_t used, size;
    uint64_t bytes[];
};

struct tt_pool {
    struct slab *slabs;
    size_t size;
    unsigned holders;
    struct tt_index texts;
    const char *recent[31];
};

struct tt_pool *tt_pool_create(void)
{
    struct tt_pool *pool = calloc(1, sizeof *pool);
    return pool ? tt_pool_hold(pool) : NULL;
}

struct tt_pool *tt_pool_hold(struct tt_pool *pool)
{
    pool->holders++;
    return pool;
}

void tt_pool_release(struct tt_pool *pool)
{
    if (!pool || --pool->holders)
        return;
    while (pool->slabs) {
        struct slab *slab = pool->slabs;
        pool->slabs = slab->next;
        free(slab);
    }
    tt_index_free(&pool->texts);
    free(pool);
}

size_t tt_pool_size(const struct tt_pool *pool)
{
    return pool->size;
}

size_t tt_pool_text_count(const struct tt_pool *pool)
{
    return pool->texts.count;
}

/* One request costs less than a fault for each page. Before Linux 5.14 it does nothing. */
static void populate(void *memory, size_t size)
{
    enum { POPULATE_WRITE = 23 };
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    syscall(SYS_madvise, (char *)memory - before, before + size, POPULATE_WRITE);
}

void *tt_pool_allocate(struct tt_pool *pool, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct slab *slab = pool->slabs;
    if (!slab || slab->size - slab->used < size) {
        size_t room =
            pool->size < LARGEST_SLAB - FIRST_SLAB ? pool->size + FIRST_SLAB : LARGEST_SLAB;
        /* Round up to a multiple of this size, or large allocations would waste much of each
         * slab. */
        room = (room / size + 1) * size;
        slab = malloc(sizeof *slab + room);
        if (!slab)
            return NULL;
        if (pool->size > LARGE_POOL)
            populate(slab, room);
        *slab = (struct slab){.next = pool->slabs, .size = room};
        pool->slabs = slab;
    }
    pool->size += size;
    slab->used += size;
    return (char *)slab->bytes + slab->used - size;
}

static bool same_text(const void *item, const void *key)
{
    return item == key || strcmp(item, key) == 0;
}

const char *tt_pool_text(struct tt_pool *pool, const char *text)
{
    /* The same few texts, a host or a mount point, come again and again. */
    const char **recent = &pool->recent[(uintptr_t)text / 8 % TT_COUNT(pool->recent)];
    if (*recent && same_text(*recent, text))
        return *recent;
    uint64_t hash = tt_index_hash(text);
    char *copy = tt_index_find(&pool->texts, hash, same_text, text);
    if (copy)
        return *recent = copy;
    size_t size = strlen(text) + 1;
    copy = tt_pool_allocate(pool, size);
    if (!copy || !tt_index_add(&pool->texts, hash, copy))
        return NULL;
    /* Cache the copy under its own address, by which it is most likely asked for next. */
    return pool->recent[(uintptr_t)copy / 8 % TT_COUNT(pool->recent)] = memcpy(copy, text, size);
}
