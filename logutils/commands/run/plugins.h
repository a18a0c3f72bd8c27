/* Which of the user's plugins have to be preloaded. */
#ifndef TT_RUN_PLUGINS_H
#define TT_RUN_PLUGINS_H

/* Those of a list with colons that wrap functions, as such a list. The caller frees it. NULL if
 * there are none. */
char *tt_wrapping_plugins(const char *runtime, const char *plugins);

#endif
