/* Widening a counter that wraps, sticks or is reset. */
#include "modules/lib/system/meter.h"

#include <stddef.h>

static const uint64_t greatest_total = (UINT64_C(1) << 58) - 1;
/* Drivers cache their counters, so a reading may be this much older than it seems. */
static const double slack_seconds = 1;

static enum tt_meter_state advance(struct tt_meter *meter, const struct tt_meter_kind *kind,
                                   uint64_t reading, double time)
{
    double possible = kind->fastest * (time - meter->last_time + slack_seconds);
    uint64_t step = reading - meter->last;
    if (reading < meter->last) {
        step += kind->modulus;
        if (meter->last >= kind->modulus || (double)step > possible)
            return TT_METER_RESET;
    }
    if (step > greatest_total - meter->total)
        return TT_METER_RESET;
    meter->total += step;
    bool late = kind->modulus && (double)step + (double)kind->modulus <= possible;
    return late ? TT_METER_LATE : TT_METER_EXACT;
}

void tt_meter_update(struct tt_meter *meter, const struct tt_meter_kind *kind, uint64_t reading,
                     double time)
{
    /* One file name serves counters of two widths. A reading above the narrow width's maximum shows
     * that the counter is wide. */
    if (meter->state == TT_METER_STUCK)
        meter->state = TT_METER_EXACT;
    enum tt_meter_state state = TT_METER_EXACT;
    if (meter->started)
        state = advance(meter, kind, reading, time);
    bool full = reading == UINT64_MAX || (kind->ceiling && reading == kind->ceiling);
    if (full && state < TT_METER_STUCK)
        state = TT_METER_STUCK;
    if (state > meter->state)
        meter->state = state;
    meter->last = reading;
    meter->last_time = time;
    meter->started = true;
}

const char *tt_meter_fault(const struct tt_meter *meter)
{
    static const char *const faults[] = {
        [TT_METER_EXACT] = NULL,
        [TT_METER_LATE] = "may have wrapped unseen between two readings",
        [TT_METER_STUCK] = "is stuck at its greatest value",
        [TT_METER_RESET] = "was reset during the run",
    };
    return faults[meter->state];
}
