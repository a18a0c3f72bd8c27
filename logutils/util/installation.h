/* Where the rest of this installation is, wherever it has been moved. */
#ifndef TT_INSTALLATION_H
#define TT_INSTALLATION_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Finds a file or folder that `make install` put at `configured`, such as TT_LIBDIR "/NAME".
 * Returns whether it exists. */
bool tt_find_installed(char path[PATH_MAX], const char *configured);
/* Finds libtelltale.so, also from the build folder. */
bool tt_find_runtime(char path[PATH_MAX]);
/* A module with wrappers of its own is a library beside the runtime. `module` may be a pattern. */
void tt_name_companion(char path[PATH_MAX], const char *runtime, const char *module, size_t length);

#endif
