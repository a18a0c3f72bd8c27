/* The memory of records and texts. It is given back all at once, when its last holder lets go. */
#ifndef TT_POOL_H
#define TT_POOL_H

#include <stddef.h>

struct tt_pool *tt_pool_create(void);
struct tt_pool *tt_pool_hold(struct tt_pool *pool);
void tt_pool_release(struct tt_pool *pool);

/* The bytes handed out so far. */
size_t tt_pool_size(const struct tt_pool *pool);
size_t tt_pool_text_count(const struct tt_pool *pool);
/* Both return NULL if memory ran out. */
void *tt_pool_allocate(struct tt_pool *pool, size_t size);
/* The pool's one copy of a text. */
const char *tt_pool_text(struct tt_pool *pool, const char *text);

#endif
