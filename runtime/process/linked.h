/* What the linker has bound for the runtime where the loader cannot look it up. make-archives
 * generates these tables; each ends with a row of zeros, and exists only if that library is static.
 */
#ifndef TT_LINKED_H
#define TT_LINKED_H

struct tt_linked_symbol {
    const char *name;
    void *address;
};

/* Not declared hidden, for which gold would give an absent table the program's own address. */
extern const struct tt_linked_symbol tt_linked_libc[] __attribute__((weak));
extern const struct tt_linked_symbol tt_linked_mpi[] __attribute__((weak));

#endif
