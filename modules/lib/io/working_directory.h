/* The working directory, remembered so that a relative path costs no system call. */
#ifndef TT_IO_WORKING_DIRECTORY_H
#define TT_IO_WORKING_DIRECTORY_H

#include <telltale/module.h>

/* Its name, or 0 if the kernel must be asked. `scratch` is for asking. With no module, the name
 * is not stored. */
telltale_name tt_working_directory(struct telltale_module *module, char *scratch, size_t capacity);

/* The module whose totals lack what the C library does when it walks a tree. */
void tt_watch_walks(struct telltale_module *module);

/* Call it after anything that may have changed the directory or its path. */
void tt_working_directory_forget(void);

#endif
