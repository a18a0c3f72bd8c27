/* A treap: a search tree by address that is also a heap by a hash of the address, which keeps it
 * shallow whatever the order of allocations. */
#include "modules/heap/blocks.h"

enum { BELOW, ABOVE };

static struct tree {
    struct tt_block_node *nodes;
    uint32_t capacity, root, live;
    uint32_t used, vacant; /* nodes ever used, and a list of those that are free again */
} tree;

void tt_blocks_reset(struct tt_block_node *nodes, uint32_t count)
{
    tree = (struct tree){.nodes = nodes, .capacity = count - 1};
}

static uintptr_t address_of(uint32_t node)
{
    return tree.nodes[node].block.address;
}

static uint64_t priority_of(uint32_t node)
{
    uint64_t mixed = address_of(node) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U;
}

static uint32_t *towards(uint32_t node, uintptr_t address)
{
    return &tree.nodes[node].sides[address > address_of(node)];
}

bool tt_blocks_add(const struct tt_block *block)
{
    if (tree.live >= tree.capacity - (block->size < TT_LARGE_BLOCK ? tree.capacity / 8 : 0))
        return false;
    uint32_t node = tree.vacant ? tree.vacant : ++tree.used;
    if (tree.vacant)
        tree.vacant = tree.nodes[node].sides[BELOW];
    tree.nodes[node].block = *block;
    tree.live++;

    uint32_t *link = &tree.root;
    while (*link && priority_of(*link) > priority_of(node))
        link = towards(*link, block->address);
    /* The subtree that was there is split between the new node's children. */
    uint32_t *ends[] = {&tree.nodes[node].sides[BELOW], &tree.nodes[node].sides[ABOVE]};
    for (uint32_t rest = *link; rest;) {
        int side = address_of(rest) > block->address;
        *ends[side] = rest;
        ends[side] = towards(rest, block->address);
        rest = *ends[side];
    }
    *ends[BELOW] = *ends[ABOVE] = 0;
    *link = node;
    return true;
}

bool tt_blocks_take(uintptr_t address, struct tt_block *block)
{
    uint32_t *link = &tree.root;
    while (*link && address_of(*link) != address)
        link = towards(*link, address);
    uint32_t node = *link;
    if (!node)
        return false;
    /* The removed node's two subtrees are merged to replace it. */
    uint32_t *rest = tree.nodes[node].sides;
    while (rest[BELOW] && rest[ABOVE]) {
        int side = priority_of(rest[ABOVE]) > priority_of(rest[BELOW]);
        *link = rest[side];
        link = towards(rest[side], address);
        rest[side] = *link;
    }
    *link = rest[BELOW] ? rest[BELOW] : rest[ABOVE];

    *block = tree.nodes[node].block;
    rest[BELOW] = tree.vacant;
    tree.vacant = node;
    tree.live--;
    return true;
}

const struct tt_block *tt_blocks_find(uintptr_t address)
{
    for (uint32_t node = tree.root; node; node = *towards(node, address))
        if (address - address_of(node) < tree.nodes[node].block.size)
            return &tree.nodes[node].block;
    return NULL;
}
