/* Which files are left out of the log: the setting TELLTALE_EXCLUDE. */
#ifndef TT_IO_EXCLUSIONS_H
#define TT_IO_EXCLUSIONS_H

#include <telltale/module.h>

/* Each I/O module lists this row among its settings, */
extern struct telltale_setting tt_exclude_setting;
/* and calls this from its `load` hook. A wrong entry is passed over, with a note in the log. */
void tt_exclusions_load(struct telltale_module *module);

/* Takes an absolute, normal path and its length. */
bool tt_path_is_excluded(const char *path, size_t length);

#endif
