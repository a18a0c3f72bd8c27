/* The memory that holds a process's records: one range of addresses, taken as needed.
 *
 * Entries grow up from its start, and are what a spool file holds. Modules' private memory grows
 * down from its end. Nothing is freed, and nothing moves. */
#ifndef TT_ARENA_H
#define TT_ARENA_H

#include "runtime/common/recovery/spool/spool.h"

extern struct tt_arena {
    uint8_t *base;
    uint32_t *recording; /* a word that the kernel clears in every child process */
    uint32_t *buckets;   /* of the index of names and records */
    uint32_t bucket_mask;
} tt_arena;

bool tt_arena_create(size_t budget);
/* Maps the pages that the start of a run is about to fill. */
void tt_arena_prefault(void);

static inline void *tt_arena_at(uint32_t offset)
{
    return tt_arena.base + offset;
}

static inline uint32_t tt_arena_offset(const void *entry)
{
    return (uint32_t)((const uint8_t *)entry - tt_arena.base);
}

static inline struct tt_spool_header *tt_arena_header(void)
{
    return (struct tt_spool_header *)tt_arena.base;
}

/* The bytes that the header and the entries take. */
size_t tt_arena_size(void);

/* An unfinished entry of zeros, or NULL. One that is `apart` shares no cache line. */
void *tt_arena_add(int payer, size_t size, bool apart);
/* Sets the entry's kind, after which readers of the spool file use it. */
void tt_arena_finish(struct tt_entry *entry, enum tt_entry_kind kind);
/* The first finished entry of that kind after `previous`, which may be NULL; or NULL. */
void *tt_arena_next(const void *previous, enum tt_entry_kind kind);

void *tt_arena_allocate_private(int payer, size_t size);
bool tt_arena_is_allocated_private(const void *memory);

/* From now on entries live in this new, empty file. The pages in use become the file's in place if
 * the caller is `alone` in writing to them; else it gets a copy of them. Hold the core's lock.
 * Sets errno on failure. */
bool tt_arena_attach(int fd, const char *path, bool alone);
/* Makes room in the file now for the entries of a process that will not be able to later. */
void tt_arena_grow_ahead(void);
/* Updates the part of the file that tt_arena_attach could only copy. */
void tt_arena_update_copy(void);
/* The file has a new name, or with NULL none. */
void tt_arena_set_path(const char *path);
/* In the child of a fork: replaces the parent's file by a private copy. */
bool tt_arena_detach(void);

#endif
