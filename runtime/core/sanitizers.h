/* Keeping a sanitized program's reports free of Telltale, which is not instrumented. */
#ifndef TT_SANITIZERS_H
#define TT_SANITIZERS_H

#include <stddef.h>

/* MemorySanitizer and ThreadSanitizer check what is passed to the C library, without having seen
 * Telltale write it. From now on the runtime's own calls go past them. */
void tt_sanitizers_bypass(void);
/* Has LeakSanitizer look for pointers in that memory. */
void tt_sanitizers_add_root(const void *memory, size_t size);

#endif
