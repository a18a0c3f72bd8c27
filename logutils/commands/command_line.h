/* A command's options, operands and help, all from its descriptor. */
#ifndef TT_COMMAND_LINE_H
#define TT_COMMAND_LINE_H

#include "logutils/util/command.h"

/* Parses the words after argv[0], answers --help and --version, and runs the command. */
int tt_command_main(const struct tt_command *command, int argc, char **argv);
int tt_print_version(void);

#endif
