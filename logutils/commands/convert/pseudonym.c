/* The pseudonyms must never change, or logs anonymized by different releases would not match. */
#include "logutils/commands/convert/pseudonym.h"

#include <inttypes.h>
#include <nettle/version.h>
#include <stdio.h>
#include <string.h>

void tt_key_set(struct tt_key *key, const void *secret, size_t size)
{
    hmac_sha256_set_key(&key->context, size, secret);
}

uint64_t tt_pseudonym_of_bytes(struct tt_key *key, const void *bytes, size_t size)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    hmac_sha256_update(&key->context, size, bytes);
#if NETTLE_VERSION_MAJOR < 4
    hmac_sha256_digest(&key->context, sizeof digest, digest);
#else
    hmac_sha256_digest(&key->context, digest);
#endif
    uint64_t number = __builtin_bswap64(tt_load(digest, sizeof number));
    return number ? number : 1;
}

uint64_t tt_pseudonym_of_number(struct tt_key *key, uint64_t number)
{
    uint8_t bytes[1 + sizeof number] = {0}; /* no text starts with that byte */
    tt_store(bytes + 1, sizeof number, number);
    return tt_pseudonym_of_bytes(key, bytes, sizeof bytes);
}

static void put_digits(struct tt_buffer *out, struct tt_key *key, const char *text, size_t length)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, tt_pseudonym_of_bytes(key, text, length));
    tt_put_bytes(out, digits, sizeof digits - 1);
}

/* A part's pseudonym is made from the whole text up to it, so that guessing a common name such as
 * "src" in one place does not give it away in others. */
void tt_put_pseudonym_by_parts(struct tt_buffer *out, struct tt_key *key, const char *text,
                               size_t length, char separator)
{
    enum { MAX_PARTS = 256 }; /* the rest is one part */
    for (size_t done = 0, parts = MAX_PARTS; done < length;) {
        if (parts && text[done] == separator) {
            tt_put_bytes(out, &separator, 1);
            done++;
            parts--;
        } else {
            const char *end = parts ? memchr(text + done, separator, length - done) : NULL;
            done = end ? (size_t)(end - text) : length;
            put_digits(out, key, text, done);
        }
    }
}

void tt_put_pseudonym(struct tt_buffer *out, struct tt_key *key, const char *text, size_t length)
{
    tt_put_pseudonym_by_parts(out, key, text, length, length && *text == '/' ? '/' : '\0');
}
