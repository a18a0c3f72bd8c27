/* A hash index of pointers, whose owner says what makes two items equal. */
#ifndef TT_INDEX_H
#define TT_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeros make an empty one. */
struct tt_index {
    struct tt_index_slot *slots;
    size_t count, capacity;
};

typedef bool tt_index_match(const void *item, const void *key);

void *tt_index_find(const struct tt_index *index, uint64_t hash, tt_index_match *match,
                    const void *key);
bool tt_index_add(struct tt_index *index, uint64_t hash, void *item);
/* Leaves it empty. */
void tt_index_free(struct tt_index *index);

/* A quick hash for indexes. It is never stored. */
uint64_t tt_index_hash(const char *text);

#endif
