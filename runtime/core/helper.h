/* Starting the helper program, which runtime/common/recovery/spool/helper_request.h describes.
 *
 * It is no child of the application's, which could wait for it or hear of its end. Nothing here
 * allocates, so it works wherever a process exits; but only one thread may use it at a time. */
#ifndef TT_HELPER_H
#define TT_HELPER_H

#include <limits.h>
#include <sys/types.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/recovery/spool/helper_request.h"

/* A task for the helper. Its other arguments are taken from the process's own state. */
struct tt_request {
    enum tt_task task;
    const char *entry, *serial_launch; /* or NULL */
    const char *usual_dir;             /* or NULL */
    const char *log_file;              /* instead of where the process wants its log; or NULL */
    const struct tt_buffer *image, *logged; /* or NULL */
};

enum { TT_NO_HELPER = 0, TT_HELPER_HANGS = 1, TT_ANSWER_UNREADABLE = 2 };
struct tt_answer {
    int letter;       /* the task's, or one of those above */
    const char *text; /* lasts until the next answer */
};

/* Call it before the process forks or changes its directory. */
void tt_helper_locate(const char *directory); /* the one that the process started in */
bool tt_helper_is_usable(void);
/* Whether a helper can and should stay until the ranks have ended. `telltale run` does that itself.
 */
bool tt_helper_should_watch(void);

/* Starts it, and waits up to TELLTALE_LOG_WAIT seconds for its answer. A helper that takes longer
 * goes on by itself. */
struct tt_answer tt_helper_ask(const struct tt_request *request);
/* Starts it, and does not wait. A process that would inherit it as an orphan must wait for one that
 * is `needed`, and does without another. */
void tt_helper_send(const struct tt_request *request, bool needed);

#endif
