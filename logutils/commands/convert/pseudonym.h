/* Pseudonyms: keyed hashes (HMAC-SHA-256) in the shape of what they replace. */
#ifndef TT_PSEUDONYM_H
#define TT_PSEUDONYM_H

#include <nettle/hmac.h>

#include "runtime/common/base/bytes.h"

struct tt_key {
    struct hmac_sha256_ctx context;
};

void tt_key_set(struct tt_key *key, const void *secret, size_t size);

/* Never 0. */
uint64_t tt_pseudonym_of_number(struct tt_key *key, uint64_t number);
uint64_t tt_pseudonym_of_bytes(struct tt_key *key, const void *bytes, size_t size);
/* Appends 16 hexadecimal digits; or for an absolute path, that many for each of its parts, so that
 * a file stays below its folder and its mount point. An empty text stays empty. */
void tt_put_pseudonym(struct tt_buffer *out, struct tt_key *key, const char *text, size_t length);
/* The same for the parts between any separator. */
void tt_put_pseudonym_by_parts(struct tt_buffer *out, struct tt_key *key, const char *text,
                               size_t length, char separator);

#endif
