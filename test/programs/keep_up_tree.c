/* keep_up_tree TREE TIME: looks after a tree of logs as at that time, in seconds since 1970. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "logutils/commands/common/dated_folders.h"
#include "logutils/util/message.h"

void tt_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

int tt_complain(const char *format, ...)
{
    fputs(format, stderr);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    tt_log_tree_keep_up(argv[1], atoll(argv[2]));
    return geteuid() != getuid() || getegid() != getgid();
}
