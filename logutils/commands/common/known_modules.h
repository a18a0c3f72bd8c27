/* The modules of this installation, read from their descriptors. */
#ifndef TT_KNOWN_MODULES_H
#define TT_KNOWN_MODULES_H

#include <telltale/module.h>

/* Reads the settings, and loads the runtime and the plugins without starting them. Returns the
 * pseudo-module RUN, the built-in modules and the plugins, with their settings resolved, and NULL
 * after the last. What fails to load is a complaint of settings.h. */
const struct telltale_module *const *tt_known_modules(void);
/* The first of them that has the setting, which modules may share; or NULL. */
const struct telltale_module *tt_setting_owner(const struct telltale_setting *setting);

#endif
