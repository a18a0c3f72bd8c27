/* The live blocks, in order of address, in a table of fixed size. The caller holds the lock. */
#ifndef TT_HEAP_BLOCKS_H
#define TT_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The last eighth of the table is kept for blocks of this size and more. */
enum { TT_LARGE_BLOCK = 4096 };

struct tt_block {
    uintptr_t address;
    size_t size;
    int64_t birth; /* ticks */
    struct tt_site *site;
};

struct tt_block_node {
    struct tt_block block;
    uint32_t sides[2]; /* below and above; 0 is none */
};

/* Starts empty. The first node goes unused. */
void tt_blocks_reset(struct tt_block_node *nodes, uint32_t count);
/* No block may have that address yet. Returns false if there is no room. */
bool tt_blocks_add(const struct tt_block *block);
/* Removes the block that starts there, if any. */
bool tt_blocks_take(uintptr_t address, struct tt_block *block);
/* The block that holds the address, or NULL. */
const struct tt_block *tt_blocks_find(uintptr_t address);

#endif
