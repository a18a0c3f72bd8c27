/* Finding functions in the process: those behind the wrappers, and the MPI library's. */
#ifndef TT_SYMBOLS_H
#define TT_SYMBOLS_H

#include <telltale/interpose.h>

/* Notes which objects the program started with. */
void tt_symbols_init(void);
/* Like telltale_resolve, for a function of the C library that allocators call as they start. */
void *tt_resolve_in_allocator(struct telltale_symbol *symbol);
/* Whether one loaded object holds both addresses. The first may be NULL. */
bool tt_is_same_object(const void *one, const void *other);

/* Finds the MPI library that `caller` uses. Returns whether it is the one that this build serves,
 * and in any case its soname in `*soname`, or NULL. */
bool tt_mpi_library_bind(const void *caller, const char **soname);
/* Whether the program was linked with any MPI library. */
bool tt_mpi_library_is_linked(void);
/* The same for the one that this build serves. Unlike binding, it allocates nothing. */
bool tt_our_mpi_library_is_linked(void);
/* Whether the MPI library is static, and a shared library calls it, which the linker cannot wrap.
 */
bool tt_mpi_calls_pass_unseen(void);

#endif
