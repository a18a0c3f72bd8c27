/* Wraps stacked_library.c as a layer of the class given by -DCLASS. */
#include <telltale/wrap.h>

/* clang-format off */
#define FUNCTIONS(X, X_VOID) \
    X(int, stacked_write, (int file, const char *data, int size), (file, data, size), FILE_WRITE, .bytes_out = result) \
    X_VOID(stacked_hang, (int in_mpi), (in_mpi), OTHER)
/* clang-format on */

#define WRAP(class) TELLTALE_WRAP_LIBRARY(STACKED, class, "POSIX MPI", "A test layer.", FUNCTIONS)
WRAP(CLASS);
