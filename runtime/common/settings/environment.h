/* Private copies of environment variables. A program that sets its title, as Perl and PostgreSQL
 * do, writes over the memory in which the kernel gave it its environment. Nothing here allocates.
 */
#ifndef TT_SETTINGS_ENVIRONMENT_H
#define TT_SETTINGS_ENVIRONMENT_H

typedef char tt_prefix[20];

/* Copies the variables whose names start with one of these. An empty one ends the list. */
void tt_environment_keep(const tt_prefix *prefixes);
/* Takes what getenv gave for the name. Returns that, or the kept value if the program has written
 * over the variable. An empty value is NULL. */
const char *tt_environment_recall(const char *name, const char *value);

/* The same for secure_getenv: a program that runs with another user's rights takes nothing from
 * the one who started it. */
const char *tt_environment_value(const char *name);

/* A copy that lasts as long as the process; or the text itself if there is no room. */
const char *tt_lasting_text(const char *text);
/* A lasting copy in which the home folder replaces each `~` that starts a path. `separators` are
 * those between the paths of a list. Returns NULL if that folder is unknown, or there is no room.
 */
const char *tt_expand_home(const char *text, const char *separators);

/* From the environment, or NULL. Asking the name service from every rank would flood it, and fails
 * in a static program. */
const char *tt_user_name(void);

#endif
