#include "modules/lib/io/gap.h"

/* Each module's latest note, so that a repeated one is not formatted again on a hot path. */
static const char *latest[TELLTALE_MOST_MODULES];

void tt_io_gap(struct telltale_module *module, const char *note)
{
    if (TELLTALE_LOAD_RELAXED(latest[module->core_index]) == note ||
        !telltale_is_recording(module) || !telltale_current_thread())
        return;
    TELLTALE_STORE_RELAXED(latest[module->core_index], note);
    telltale_mark_incomplete(module);
    telltale_note(module, "%s", note);
}

void tt_io_gaps_forked(void)
{
    for (size_t i = 0; i < TELLTALE_MOST_MODULES; i++)
        if (latest[i])
            latest[i] = NULL;
}
