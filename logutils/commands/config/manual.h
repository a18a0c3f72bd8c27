/* The man page, made from the tables of commands and settings. */
#ifndef TT_MANUAL_H
#define TT_MANUAL_H

#include "logutils/util/command.h"

/* The list ends with NULL. */
int tt_print_manual(const struct tt_command *const *commands);

#endif
