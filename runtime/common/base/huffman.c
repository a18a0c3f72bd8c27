#include "runtime/common/base/huffman.h"

#include <stdbool.h>
#include <string.h>

struct leaf {
    uint16_t count, symbol;
};

/* One pass of a radix sort. */
static void sort_by_byte(struct leaf *to, const struct leaf *from, size_t leaves, unsigned shift)
{
    uint16_t starts[256 + 1] = {0};
    for (size_t i = 0; i < leaves; i++)
        starts[(uint8_t)(from[i].count >> shift) + 1]++;
    for (size_t i = 1; i < 256; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < leaves; i++)
        to[starts[(uint8_t)(from[i].count >> shift)]++] = from[i];
}

/* Huffman's method. The leaves come lightest first, and the inner nodes arise in that order too,
 * so the lightest node always heads one of two queues. Returns the longest length. */
static unsigned grow_tree(uint8_t *lengths, const struct leaf *sorted, size_t leaves)
{
    uint32_t weights[2 * TT_MOST_SYMBOLS];
    uint16_t parents[2 * TT_MOST_SYMBOLS];
    uint8_t depths[2 * TT_MOST_SYMBOLS];
    size_t leaf = 0, inner = leaves, root = 2 * leaves - 2;
    for (size_t i = 0; i < leaves; i++)
        weights[i] = sorted[i].count;
    for (size_t node = leaves; node <= root; node++) {
        weights[node] = 0;
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < leaves && (inner == node || weights[leaf] <= weights[inner]);
            size_t child = takes_leaf ? leaf++ : inner++;
            weights[node] += weights[child];
            parents[child] = (uint16_t)node;
        }
    }
    depths[root] = 0;
    for (size_t node = root; node--;)
        depths[node] = depths[parents[node]] + 1;
    for (size_t i = 0; i < leaves; i++)
        lengths[sorted[i].symbol] = depths[i];
    return depths[0];
}

void tt_huffman_lengths(uint8_t *lengths, const uint16_t *counts, size_t symbols, unsigned longest)
{
    struct leaf sorted[TT_MOST_SYMBOLS], half_sorted[TT_MOST_SYMBOLS];
    size_t leaves = 0;
    for (size_t symbol = 0; symbol < symbols; symbol++) {
        sorted[leaves] = (struct leaf){counts[symbol], (uint16_t)symbol};
        leaves += counts[symbol] != 0;
    }
    for (uint16_t symbol = 0; leaves < 2; symbol++)
        if (!counts[symbol])
            sorted[leaves++] = (struct leaf){1, symbol};
    sort_by_byte(half_sorted, sorted, leaves, 0);
    sort_by_byte(sorted, half_sorted, leaves, 8);
    memset(lengths, 0, symbols);
    /* Evener counts make a flatter tree. */
    while (grow_tree(lengths, sorted, leaves) > longest)
        for (size_t i = 0; i < leaves; i++)
            sorted[i].count = (uint16_t)((sorted[i].count + 1) / 2);
}

static unsigned reversed(unsigned code, unsigned length)
{
    code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
    code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
    code = (code & 0x0f0f) << 4 | (code >> 4 & 0x0f0f);
    return (unsigned)__builtin_bswap16((uint16_t)code) >> (16 - length);
}

void tt_huffman_codes(uint16_t *codes, const uint8_t *lengths, size_t symbols)
{
    unsigned counts[TT_LONGEST_CODE + 1] = {0}, next[TT_LONGEST_CODE + 1] = {0};
    for (size_t symbol = 0; symbol < symbols; symbol++)
        counts[lengths[symbol]]++;
    for (unsigned length = 2; length <= TT_LONGEST_CODE; length++)
        next[length] = 2 * (next[length - 1] + counts[length - 1]);
    for (size_t symbol = 0; symbol < symbols; symbol++)
        if (lengths[symbol])
            codes[symbol] = (uint16_t)reversed(next[lengths[symbol]]++, lengths[symbol]);
}
