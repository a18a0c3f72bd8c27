/* What a compiler's command line asks for. */
#ifndef TT_LINK_REQUEST_H
#define TT_LINK_REQUEST_H

#include <stdbool.h>

#include "logutils/commands/link/flags.h"

struct tt_link_request {
    bool links_program;
    bool reads_pipe; /* so it cannot be repeated */
    bool has_run_path;
    enum tt_static parts;
    int flags_go_before; /* an index of the words */
};

/* `words` start with the compiler's name. For a link, it also asks the compiler what it adds. */
struct tt_link_request tt_read_request(int count, char *const *words);

#endif
