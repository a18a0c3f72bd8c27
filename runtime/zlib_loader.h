/* Loading zlib when it is first needed. */
#ifndef TT_ZLIB_LOADER_H
#define TT_ZLIB_LOADER_H

/* Loads it now, for a process whose children could not: the loader may be left locked by a fork.
 * Absent from the static archives, which link zlib. */
void tt_zlib_load(void) __attribute__((weak, visibility("hidden")));

#endif
