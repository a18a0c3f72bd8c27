/* An example plugin: records zlib's file functions as a layer of file I/O above POSIX.
 *
 *   cc -shared -fPIC zlib_layer.c -o zlib_layer.so $(pkg-config --cflags --libs telltale)
 *   TELLTALE_PLUGINS=./zlib_layer.so telltale run mpiexec -n 2 ./program
 *
 * It needs neither zlib's header nor its library: a gzFile is passed on as a plain pointer. */
#include <telltale/wrap.h>

/* clang-format off */
#define FUNCTIONS(X, X_VOID) \
    X(void *, gzopen, (const char *path, const char *mode), (path, mode), FILE_META, .failed = !result) \
    X(void *, gzopen64, (const char *path, const char *mode), (path, mode), FILE_META, .failed = !result) \
    X(int, gzread, (void *file, void *data, unsigned size), (file, data, size), FILE_READ, .bytes_in = result, .failed = result < 0) \
    X(int, gzwrite, (void *file, const void *data, unsigned size), (file, data, size), FILE_WRITE, .bytes_out = result, .failed = size && !result) \
    X(int, gzclose, (void *file), (file), FILE_META, .failed = result != 0) \
    X_VOID(gzclearerr, (void *file), (file), FILE_META)
/* clang-format on */

TELLTALE_WRAP_LIBRARY(ZLIB, IO, "POSIX", "Calls of zlib on compressed files.", FUNCTIONS);
