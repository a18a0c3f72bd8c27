/* Accounting files, with their encodings, separators, numbers and dates. */
#include <unistd.h>

#include "logutils/catalog/accounting.h"
#include "logutils/util/message.h"
#include "runtime/common/base/bytes.h"
#include "test/fuzz/fuzz.h"

/* In place of the command's, which would print a line for most inputs. */
void tt_say(const char *format, ...)
{
    (void)format;
}

int tt_misuse(const char *format, ...)
{
    (void)format;
    abort();
}

static bool take(const struct tt_accounted_job *job, void *context)
{
    (void)context;
    const char *texts[] = {job->id,      job->raw_id, job->cluster, job->user,
                           job->account, job->name,   job->state};
    for (size_t i = 0; i < TT_COUNT(texts); i++)
        touch(texts[i]);
    require(job->core_hours >= 0, "a job has core-hours");
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = file_holding(data, size);
    tt_read_accounting(path_of(fd), TT_ORDER_UNKNOWN, take, NULL);
    close(fd);
    return 0;
}
