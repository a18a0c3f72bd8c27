#include "runtime/common/recovery/options.h"

#include <time.h>

void tt_report(const struct tt_recovery *recovery, struct tt_outcome outcome)
{
    if (recovery->report)
        recovery->report(&outcome, recovery->context);
}

bool tt_keep_waiting(const struct tt_recovery *recovery, double *waited)
{
    enum { STEP = 10000000 /* ns */ };
    if (*waited >= recovery->patience)
        return false;
    nanosleep(&(struct timespec){.tv_nsec = STEP}, NULL);
    *waited += STEP / 1e9;
    return true;
}
