#include "runtime/common/base/index.h"

#include <stdlib.h>
#include <string.h>

struct tt_index_slot {
    uint64_t hash;
    void *item;
};

void *tt_index_find(const struct tt_index *index, uint64_t hash, tt_index_match *match,
                    const void *key)
{
    if (!index->count)
        return NULL;
    for (size_t i = hash;; i++) {
        const struct tt_index_slot *slot = &index->slots[i & (index->capacity - 1)];
        if (!slot->item || (slot->hash == hash && match(slot->item, key)))
            return slot->item;
    }
}

static void insert(struct tt_index *index, struct tt_index_slot slot)
{
    size_t i = slot.hash;
    while (index->slots[i & (index->capacity - 1)].item)
        i++;
    index->slots[i & (index->capacity - 1)] = slot;
    index->count++;
}

static bool grow(struct tt_index *index)
{
    struct tt_index larger = {.capacity = index->capacity ? 2 * index->capacity : 32};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].item)
            insert(&larger, index->slots[i]);
    free(index->slots);
    *index = larger;
    return true;
}

bool tt_index_add(struct tt_index *index, uint64_t hash, void *item)
{
    if (3 * index->count >= 2 * index->capacity && !grow(index))
        return false;
    insert(index, (struct tt_index_slot){hash, item});
    return true;
}

void tt_index_free(struct tt_index *index)
{
    free(index->slots);
    *index = (struct tt_index){0};
}

/* With the product's upper half, each bit changes the whole state, so that the next word of a
 * similar name cannot undo it. */
static uint64_t mix(uint64_t hash, uint64_t word)
{
    __uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t tt_index_hash(const char *text)
{
    size_t length = strlen(text), done = 0;
    uint64_t hash = 0, word = 0;
    for (; done + sizeof word < length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        hash = mix(hash, word);
    }
    if (length >= sizeof word)
        memcpy(&word, text + length - sizeof word, sizeof word);
    else
        for (; done < length; done++)
            word = word << 8 | (uint8_t)text[done];
    return mix(mix(hash, word), length);
}
