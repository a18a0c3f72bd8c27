/* Messages on standard error. */
#include "logutils/util/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "logutils/util/escape.h"

enum { LONGEST_MESSAGE = 8192 };

const char *tt_message_command;

static void say(const char *format, va_list arguments)
{
    char text[LONGEST_MESSAGE], room[4 * LONGEST_MESSAGE + 16];
    vsnprintf(text, sizeof text, format, arguments);

    /* Flush first, so that the message stays in order if both streams go to one file. */
    tt_output_flush(&tt_stdout);
    struct tt_output line = {.file = stderr, .data = room, .capacity = sizeof room};
    tt_print(&line, "telltale: ");
    tt_print_escaped(&line, text);
    tt_print_char(&line, '\n');
    tt_output_flush(&line);
}

void tt_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int tt_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return TT_FAILURE;
}

int tt_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'telltale %s%s--help'.\n", tt_message_command ? tt_message_command : "",
            tt_message_command ? " " : "");
    return TT_MISUSE;
}

void *tt_check_alloc(void *memory)
{
    if (!memory)
        exit(tt_complain("out of memory"));
    return memory;
}
