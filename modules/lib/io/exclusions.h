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
/* The same for any record's name, such as <STDOUT>. */
bool tt_name_is_excluded(const char *name);

/* What the latest loading did to the rules before it. */
enum tt_exclusions_change {
    TT_EXCLUSIONS_SAME,
    TT_EXCLUSIONS_MORE,
    TT_EXCLUSIONS_FEWER, /* some file may have been excluded that no longer is */
};
enum tt_exclusions_change tt_exclusions_change(void);

#endif
