/* Paths as text. Nothing here asks the file system, so links are not followed. */
#ifndef TT_IO_PATH_H
#define TT_IO_PATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Follows `path` from the folder that fills the first `length` bytes of `buffer`, and leaves there
 * a string with no ".", ".." or spare slash. Returns its length, or `capacity` if it is cut short.
 */
size_t tt_path_follow(char *buffer, size_t length, size_t capacity, const char *path);

static inline uint64_t tt_path_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* An index of that many bits, for a cache. It goes by the last bytes, where paths mostly differ. */
static inline size_t tt_path_slot(const char *path, size_t length, uint64_t salt, int bits)
{
    uint64_t tail = __builtin_expect(length >= 8, 1) ? tt_path_word(path + length - 8) : 0;
    return (tail + length + salt) * 0x9E3779B97F4A7C15U >> (64 - bits);
}

/* memcmp without a call, which just after a system call costs more than the comparing. */
static inline bool tt_path_equals(const char *one, const char *other, size_t size)
{
    if (__builtin_expect(size <= 8, 0))
        return memcmp(one, other, size) == 0;
    uint64_t difference = tt_path_word(one + size - 8) ^ tt_path_word(other + size - 8);
    for (size_t at = 0; at < size - 8; at += 8)
        difference |= tt_path_word(one + at) ^ tt_path_word(other + at);
    return !difference;
}

/* Whether `path` is the folder or lies in it. The folder ends in no slash: the root's length is 0.
 */
static inline bool tt_path_is_within(const char *path, const char *folder, size_t length)
{
    return !length || (path[1] == folder[1] && strncmp(path, folder, length) == 0 &&
                       (path[length] == '/' || !path[length]));
}

#endif
