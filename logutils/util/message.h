/* Exit statuses, and messages on standard error. Each message is one line, safe for a terminal
 * whatever its arguments hold. */
#ifndef TT_MESSAGE_H
#define TT_MESSAGE_H

enum tt_status { TT_SUCCESS = 0, TT_FAILURE = 1, TT_MISUSE = 2 };

/* The command that is running, or NULL. */
extern const char *tt_message_command;

void tt_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns TT_FAILURE. */
int tt_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* For a wrong command line: also points to --help, and returns TT_MISUSE. */
int tt_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Passes on what an allocation returned. If that is NULL, says so and ends the program. */
void *tt_check_alloc(void *memory);

#endif
