#include "runtime/common/base/deflate.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/common/base/huffman.h"

enum { SHORTEST_MATCH = 4, LONGEST_MATCH = 258, FARTHEST_MATCH = 32768 };
/* The codes of a block: for literals and lengths, and for distances. */
enum { END_OF_BLOCK = 256, MAIN_SYMBOLS = 288, DISTANCE_SYMBOLS = 30 };
enum { SYMBOLS = MAIN_SYMBOLS + DISTANCE_SYMBOLS };
enum block_type { FIXED_CODES = 1, OWN_CODES = 2 };
/* Columns differ, so each few thousand symbols get codes of their own. */
enum { FULL_BLOCK = 4096, MOST_MATCHES = FULL_BLOCK / 4, MOST_HASH_BITS = 12 };

struct match {
    uint16_t literals; /* before it */
    uint16_t length, distance;
};

struct deflation {
    const uint8_t *start, *next, *end;
    const uint8_t *block;
    struct match matches[MOST_MATCHES], *matches_end;
    uint16_t counts[SYMBOLS], codes[SYMBOLS];
    uint8_t lengths[SYMBOLS];
    unsigned hash_shift;
    /* The last two places of each hash, modulo 65536: a stale one is merely a poor guess. */
    uint32_t places[];
};

/* ---- Symbols ---- */

struct symbol {
    unsigned number, extra_bits, extra;
};

/* Both scales have `1 << steps_log` symbols for each doubling of the value. */
static inline struct symbol on_scale(unsigned value, unsigned steps_log, unsigned first)
{
    unsigned extra_bits = 31 - steps_log - (unsigned)__builtin_clz(value | 1U << steps_log);
    return (struct symbol){first + (extra_bits << steps_log) + (value >> extra_bits), extra_bits,
                           value & ((1U << extra_bits) - 1)};
}

static inline struct symbol length_symbol(unsigned length)
{
    return length == LONGEST_MATCH ? (struct symbol){.number = 285}
                                   : on_scale(length - 3, 2, END_OF_BLOCK + 1);
}

static inline struct symbol distance_symbol(unsigned distance)
{
    return on_scale(distance - 1, 1, MAIN_SYMBOLS);
}

/* ---- Finding matches ---- */

static inline uint32_t four_bytes(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return le32toh(word);
}

/* Notes this place, and returns the two before it that had its hash. */
static inline uint32_t remember(struct deflation *state, const uint8_t *at)
{
    uint32_t *slot = &state->places[four_bytes(at) * 0x9e3779b1U >> state->hash_shift];
    uint32_t before = *slot;
    *slot = before << 16 | (uint16_t)(at - state->start);
    return before;
}

static inline void try_place(const struct deflation *state, const uint8_t *at, uint16_t place,
                             struct match *best)
{
    size_t distance = (uint16_t)(at - state->start - place), length = SHORTEST_MATCH;
    if (four_bytes(at - distance) != four_bytes(at) || distance - 1 >= FARTHEST_MATCH)
        return;
    size_t most = state->end - at < LONGEST_MATCH ? (size_t)(state->end - at) : LONGEST_MATCH;
    while (length + 4 <= most && four_bytes(at + length) == four_bytes(at + length - distance))
        length += 4;
    while (length < most && at[length] == (at - distance)[length])
        length++;
    if (length > best->length)
        *best = (struct match){.length = (uint16_t)length, .distance = (uint16_t)distance};
}

/* Takes the next block off the input, as matches and the counts of its symbols. */
static void parse_block(struct deflation *state)
{
    enum { LAST_REMEMBERED = 8 }; /* places within a match */
    const uint8_t *at = state->block = state->next, *literals = at;
    struct match *match = state->matches;
    memset(state->counts, 0, sizeof state->counts);
    for (size_t symbols = 0;
         at < state->end && symbols < FULL_BLOCK && match < state->matches + MOST_MATCHES;
         symbols++) {
        struct match best = {0};
        if (state->end - at >= SHORTEST_MATCH) {
            uint32_t places = remember(state, at);
            try_place(state, at, (uint16_t)places, &best);
            try_place(state, at, (uint16_t)(places >> 16), &best);
        }
        if (!best.length) {
            state->counts[*at++]++;
            continue;
        }
        best.literals = (uint16_t)(at - literals);
        *match++ = best;
        state->counts[length_symbol(best.length).number]++;
        state->counts[distance_symbol(best.distance).number]++;
        literals = at + best.length;
        at = best.length > LAST_REMEMBERED ? literals - LAST_REMEMBERED : at + 1;
        for (; at < literals && state->end - at >= SHORTEST_MATCH; at++)
            remember(state, at);
        at = literals;
    }
    state->counts[END_OF_BLOCK] = 1;
    state->matches_end = match;
    state->next = at;
}

/* ---- Bits ---- */

struct bits {
    uint8_t *next; /* with room for a word */
    uint64_t pending;
    unsigned count;
};

static inline void put_bits(struct bits *bits, uint64_t value, unsigned count)
{
    bits->pending |= value << bits->count;
    bits->count += count;
    memcpy(bits->next, &(uint64_t){htole64(bits->pending)}, sizeof bits->pending);
    bits->next += bits->count / 8;
    bits->pending >>= bits->count / 8 * 8;
    bits->count %= 8;
}

static inline void put_symbol(struct bits *bits, const uint16_t *codes, const uint8_t *lengths,
                              struct symbol symbol)
{
    unsigned length = lengths[symbol.number];
    put_bits(bits, codes[symbol.number] | symbol.extra << length, length + symbol.extra_bits);
}

/* ---- The codes of a block ---- */

/* A block states the lengths of its own codes in a third code, which has symbols for runs. */
enum { REPEAT = 16, FEW_ZEROS = 17, MANY_ZEROS = 18, RUN_SYMBOLS = 19, LONGEST_RUN_CODE = 7 };

/* Returns how many of the lengths the symbol covers. */
static size_t next_run(const uint8_t *lengths, size_t at, size_t count, struct symbol *symbol)
{
    size_t run = 1, most = lengths[at] ? 6 : 138;
    while (run < most && at + run < count && lengths[at + run] == lengths[at])
        run++;
    if (run < 3 || (lengths[at] && (!at || lengths[at - 1] != lengths[at]))) {
        *symbol = (struct symbol){.number = lengths[at]};
        return 1;
    }
    *symbol = lengths[at] ? (struct symbol){REPEAT, 2, (unsigned)run - 3}
              : run < 11  ? (struct symbol){FEW_ZEROS, 3, (unsigned)run - 3}
                          : (struct symbol){MANY_ZEROS, 7, (unsigned)run - 11};
    return run;
}

static size_t without_last_zeros(const uint8_t *lengths, size_t count)
{
    while (!lengths[count - 1])
        count--;
    return count;
}

static void put_lengths(struct bits *bits, const uint8_t own[SYMBOLS])
{
    static const uint8_t order[RUN_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                               11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t all[SYMBOLS], lengths[RUN_SYMBOLS], ordered[RUN_SYMBOLS];
    uint16_t counts[RUN_SYMBOLS] = {0}, codes[RUN_SYMBOLS];
    struct symbol runs[SYMBOLS], *runs_end = runs;
    size_t mains = without_last_zeros(own, MAIN_SYMBOLS);
    size_t distances = without_last_zeros(own + MAIN_SYMBOLS, DISTANCE_SYMBOLS);
    memcpy(mempcpy(all, own, mains), own + MAIN_SYMBOLS, distances);
    for (size_t at = 0; at < mains + distances; counts[runs_end++->number]++)
        at += next_run(all, at, mains + distances, runs_end);
    tt_huffman_lengths(lengths, counts, RUN_SYMBOLS, LONGEST_RUN_CODE);
    tt_huffman_codes(codes, lengths, RUN_SYMBOLS);
    for (size_t i = 0; i < RUN_SYMBOLS; i++)
        ordered[i] = lengths[order[i]];
    size_t stated = without_last_zeros(ordered, RUN_SYMBOLS);

    put_bits(bits, mains - 257, 5);
    put_bits(bits, distances - 1, 5);
    put_bits(bits, stated - 4, 4);
    for (size_t i = 0; i < stated; i++)
        put_bits(bits, ordered[i], 3);
    for (const struct symbol *run = runs; run < runs_end; run++)
        put_symbol(bits, codes, lengths, *run);
}

static void fix_lengths(uint8_t lengths[SYMBOLS])
{
    memset(lengths, 8, MAIN_SYMBOLS);
    memset(lengths + 144, 9, END_OF_BLOCK - 144);
    memset(lengths + END_OF_BLOCK, 7, 280 - END_OF_BLOCK);
    memset(lengths + MAIN_SYMBOLS, 5, DISTANCE_SYMBOLS);
}

static size_t cost(const uint16_t counts[SYMBOLS], const uint8_t lengths[SYMBOLS])
{
    size_t bits = 0;
    for (size_t i = 0; i < SYMBOLS; i++)
        bits += (size_t)counts[i] * lengths[i];
    return bits;
}

/* Gives the block codes of its own, unless they would take more bits than that. */
static bool put_own_codes(struct bits *bits, struct deflation *state, size_t most_bits)
{
    enum { HOPELESS = 1024 }; /* stating the codes would cost more than they save */
    if (most_bits < HOPELESS)
        return false;
    struct bits after = *bits;
    tt_huffman_lengths(state->lengths, state->counts, MAIN_SYMBOLS, TT_LONGEST_CODE);
    tt_huffman_lengths(state->lengths + MAIN_SYMBOLS, state->counts + MAIN_SYMBOLS,
                       DISTANCE_SYMBOLS, TT_LONGEST_CODE);
    put_bits(&after, OWN_CODES, 2);
    put_lengths(&after, state->lengths);
    if (8 * (size_t)(after.next - bits->next) + cost(state->counts, state->lengths) >= most_bits)
        return false;
    *bits = after;
    return true;
}

static void put_codes(struct bits *bits, struct deflation *state)
{
    uint8_t fixed[SYMBOLS];
    fix_lengths(fixed);
    if (!put_own_codes(bits, state, cost(state->counts, fixed))) {
        put_bits(bits, FIXED_CODES, 2);
        memcpy(state->lengths, fixed, sizeof fixed);
    }
    tt_huffman_codes(state->codes, state->lengths, MAIN_SYMBOLS);
    tt_huffman_codes(state->codes + MAIN_SYMBOLS, state->lengths + MAIN_SYMBOLS, DISTANCE_SYMBOLS);
}

/* ---- The stream ---- */

static struct bits put_contents(struct bits bits, const struct deflation *state)
{
    const uint8_t *at = state->block;
    for (const struct match *match = state->matches;; match++) {
        const uint8_t *until = match < state->matches_end ? at + match->literals : state->next;
        for (; at < until; at++)
            put_bits(&bits, state->codes[*at], state->lengths[*at]);
        if (match == state->matches_end)
            break;
        put_symbol(&bits, state->codes, state->lengths, length_symbol(match->length));
        put_symbol(&bits, state->codes, state->lengths, distance_symbol(match->distance));
        at += match->length;
    }
    put_bits(&bits, state->codes[END_OF_BLOCK], state->lengths[END_OF_BLOCK]);
    return bits;
}

static void put_blocks(struct tt_buffer *out, struct deflation *state)
{
    /* The fixed codes take 9 bits for a literal and 31 for a match; the rest is for a heading. */
    enum { ROOM = (9 * FULL_BLOCK + 31 * MOST_MATCHES) / 8 + 1024 };
    struct bits bits = {0};
    for (bool last = false; !last && (bits.next = tt_buffer_extend(out, ROOM));) {
        parse_block(state);
        last = state->next == state->end;
        put_bits(&bits, last, 1);
        put_codes(&bits, state);
        bits = put_contents(bits, state);
        if (last)
            put_bits(&bits, 0, 7);
        out->size = (size_t)(bits.next - out->data);
    }
}

static uint32_t adler_32(const uint8_t *bytes, size_t size)
{
    enum { MODULUS = 65521, SAFE_RUN = 5552 };
    uint32_t low = 1, high = 0;
    for (size_t done = 0; done < size; low %= MODULUS, high %= MODULUS)
        for (size_t until = size - done < SAFE_RUN ? size : done + SAFE_RUN; done < until; done++)
            high += low += bytes[done];
    return high << 16 | low;
}

void tt_deflate(struct tt_buffer *out, const void *raw, size_t raw_size)
{
    unsigned hash_bits = 6;
    while (hash_bits < MOST_HASH_BITS && (size_t)2 << hash_bits < raw_size)
        hash_bits++;
    struct deflation *state = calloc(1, sizeof *state + (sizeof *state->places << hash_bits));
    if (!state) {
        out->failed = true;
        return;
    }
    struct tt_input input = tt_input_of(raw, raw_size);
    state->start = state->next = input.next;
    state->end = input.end;
    state->hash_shift = 32 - hash_bits;
    tt_put_bytes(out, "\x78\x5e", 2); /* a window of 32 KiB, and a fast method */
    put_blocks(out, state);
    tt_put_bytes(out, &(uint32_t){htobe32(adler_32(raw, raw_size))}, sizeof(uint32_t));
    free(state);
}
