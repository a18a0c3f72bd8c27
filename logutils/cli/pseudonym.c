/* Changing anything here would part the logs that are anonymized later from the earlier ones. */
#include "logutils/cli/pseudonym.h"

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

void tt_put_pseudonym(struct tt_buffer *out, struct tt_key *key, const char *text, size_t length)
{
    enum { MOST_PARTS = 64 };
    /* A part's pseudonym is made from the whole path up to it, so that guessing a common name such
     * as "src" in one place does not give it away in others. */
    size_t parts = length && *text == '/' ? MOST_PARTS : 0;
    for (size_t done = 0; done < length;) {
        if (parts && text[done] == '/') {
            tt_put_bytes(out, "/", 1);
            done++;
            parts--;
        } else {
            const char *slash = parts ? memchr(text + done, '/', length - done) : NULL;
            done = slash ? (size_t)(slash - text) : length;
            put_digits(out, key, text, done);
        }
    }
}
