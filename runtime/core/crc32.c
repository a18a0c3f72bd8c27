/* The one function of zlib that the shared runtime needs.
 *
 * If it linked or opened zlib, a program that later opens its own, as Python does, would be given
 * that one instead. */
#include <pthread.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
#include <zlib.h>
#pragma GCC visibility pop

/* What each value of a byte adds to the checksum, by how many more bytes of its word follow. */
static uint32_t remainders[4][256];

static void tabulate_remainders(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 32; bit++) {
            rest = rest >> 1 ^ (rest & 1 ? 0xedb88320 : 0);
            remainders[bit / 8][byte] = rest;
        }
    }
}

uLong crc32(uLong crc, const Bytef *buf, uInt len)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_remainders);
    uint32_t rest = ~(uint32_t)crc;
    for (; len >= 4; len -= 4, buf += 4)
        rest = remainders[3][(uint8_t)(rest ^ buf[0])] ^
               remainders[2][(uint8_t)(rest >> 8 ^ buf[1])] ^
               remainders[1][(uint8_t)(rest >> 16 ^ buf[2])] ^ remainders[0][rest >> 24 ^ buf[3]];
    for (; len; len--, buf++)
        rest = rest >> 8 ^ remainders[0][(uint8_t)(rest ^ *buf)];
    return ~rest;
}
