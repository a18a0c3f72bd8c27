/* The encoder of zlib streams, judged by zlib itself. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <cmocka.h>

#include "runtime/common/base/deflate.h"
#include "runtime/common/base/huffman.h"

static uint8_t raw[300000];

static void fill_with_noise(size_t size, unsigned values)
{
    for (size_t i = 0; i < size; i++)
        raw[i] = (uint8_t)(random() % values);
}

/* Returns the compressed size. The copy has no slack, so that a sanitizer sees any read beyond. */
static size_t round_trip(size_t size)
{
    uint8_t *copy = size ? memcpy(malloc(size), raw, size) : NULL, *back = malloc(size + 1);
    struct tt_buffer out = {0};
    tt_put_text(&out, "kept");
    size_t start = out.size;
    tt_deflate(&out, copy, size);
    assert_false(out.failed);
    assert_string_equal(out.data, "kept");
    uLong stored = out.size - start, expanded = size + 1;
    assert_int_equal(uncompress2(back, &expanded, out.data + start, &stored), Z_OK);
    assert_int_equal(start + stored, out.size);
    assert_int_equal(expanded, size);
    assert_memory_equal(back, raw, size);
    tt_buffer_free(&out);
    free(copy);
    free(back);
    return stored;
}

static void every_small_size_comes_back(void **state)
{
    (void)state;
    for (unsigned values = 1; values <= 256; values *= 2)
        for (size_t size = 0; size < 600; size++) {
            fill_with_noise(size, values);
            round_trip(size);
        }
}

static void sizes_around_a_full_block_come_back(void **state)
{
    (void)state;
    fill_with_noise(sizeof raw, 256);
    for (size_t size = 4090; size < 4110; size++)
        round_trip(size);
}

static void noise_takes_about_its_entropy(void **state)
{
    (void)state;
    fill_with_noise(sizeof raw, 256);
    assert_in_range(round_trip(sizeof raw), sizeof raw, sizeof raw * 102 / 100);
    fill_with_noise(sizeof raw, 64);
    assert_in_range(round_trip(sizeof raw), sizeof raw * 6 / 8, sizeof raw * 6 / 8 * 102 / 100);
    fill_with_noise(sizeof raw, 2);
    assert_in_range(round_trip(sizeof raw), sizeof raw / 8, sizeof raw / 3);
}

static void a_run_takes_a_few_bits_for_each_longest_match(void **state)
{
    (void)state;
    memset(raw, 0xff, sizeof raw);
    assert_in_range(round_trip(sizeof raw), 1, sizeof raw / 258);
}

static void matches_of_every_length_and_any_distance_come_back(void **state)
{
    (void)state;
    static const size_t distances[] = {1, 2, 3, 4, 5, 6, 7, 256, 257, 32767, 32768, 32769, 65536};
    for (size_t i = 0; i < TT_COUNT(distances); i++)
        for (size_t length = 3; length <= 260; length += distances[i] > 999 ? 43 : 1) {
            /* Zeros between the two leave the first in the table of places. */
            size_t distance = distances[i], noise = length < distance ? length : distance;
            memset(raw, 0, distance);
            fill_with_noise(noise, 256);
            for (size_t at = distance; at < distance + length; at++)
                raw[at] = raw[at - distance];
            size_t stored = round_trip(distance + length);
            if (length > 200 && distance <= 32768)
                assert_in_range(stored, 1, noise + distance / 200 + 130);
        }
}

static void counts_like_fibonaccis_numbers_get_a_complete_and_limited_code(void **state)
{
    (void)state;
    uint16_t counts[22] = {1, 1};
    uint8_t lengths[TT_COUNT(counts)];
    for (size_t i = 2; i < TT_COUNT(counts); i++)
        counts[i] = counts[i - 1] + counts[i - 2];
    for (unsigned longest = 5; longest <= TT_LONGEST_CODE; longest++) {
        tt_huffman_lengths(lengths, counts, TT_COUNT(counts), longest);
        unsigned room = 1U << longest;
        for (size_t i = 0; i < TT_COUNT(counts); i++) {
            assert_in_range(lengths[i], 1, longest);
            room -= 1U << (longest - lengths[i]);
        }
        assert_int_equal(room, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_size_comes_back),
        cmocka_unit_test(sizes_around_a_full_block_come_back),
        cmocka_unit_test(noise_takes_about_its_entropy),
        cmocka_unit_test(a_run_takes_a_few_bits_for_each_longest_match),
        cmocka_unit_test(matches_of_every_length_and_any_distance_come_back),
        cmocka_unit_test(counts_like_fibonaccis_numbers_get_a_complete_and_limited_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
