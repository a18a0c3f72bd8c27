/* Prefix codes as deflate wants them: see RFC 1951, section 3.2.2. */
#ifndef TT_HUFFMAN_H
#define TT_HUFFMAN_H

#include <stddef.h>
#include <stdint.h>

enum { TT_MOST_SYMBOLS = 288, TT_LONGEST_CODE = 15 };

/* Gives the symbols that occur lengths of at most `longest` bits, and the others 0. The code is
 * complete, as some decoders demand, so it has at least two symbols. `symbols` is from 2 to
 * TT_MOST_SYMBOLS, and at most 1 << `longest`. */
void tt_huffman_lengths(uint8_t *lengths, const uint16_t *counts, size_t symbols, unsigned longest);
/* The codes that these lengths stand for, each with its first bit lowest. */
void tt_huffman_codes(uint16_t *codes, const uint8_t *lengths, size_t symbols);

#endif
