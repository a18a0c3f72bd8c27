/* Prints what a subscriber hears of each POSIX call. With -DWATCHES_STARTS it asks for the starts
 * too. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <telltale/module.h>

static void after_call(const struct telltale_call *call)
{
    char line[4096];
    int length = snprintf(line, sizeof line, "%s\t%s\t%" PRId64 "\t%" PRId64 "\t%" PRIu32 "\t%d\n",
                          call->file ? telltale_name_text(call->file) : "", call->function->name,
                          call->bytes_out, call->bytes_in, call->weight,
                          call->start > 0 && call->end >= call->start);
    syscall(SYS_write, STDOUT_FILENO, line, length);
}

#ifdef WATCHES_STARTS
static void before_call(const struct telltale_call *call)
{
    (void)call;
}
#endif

static struct telltale_module module = {
    .abi = TELLTALE_ABI,
    .version = 1,
    .name = "FILE_EVENTS",
    .help = "Prints the events of POSIX calls.",
    .layers = 1U << TELLTALE_LAYER_POSIX,
    .tables = (struct telltale_table *const[]){NULL},
#ifdef WATCHES_STARTS
    .before_call = before_call,
#endif
    .after_call = after_call,
};
TELLTALE_MODULE(module);
