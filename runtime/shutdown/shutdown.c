#include "runtime/shutdown/shutdown.h"

#include "logutils/format/settings.h"
#include "runtime/shutdown/together.h"
#include "runtime/spool_file.h"
#include "runtime/system.h"

void tt_shutdown_in_finalize(const struct tt_launch *launch, int64_t began)
{
    static struct tt_place place;
    struct telltale_error error;
    struct tt_team team;
    int64_t before_roll_call = telltale_now();
    if (tt_settings.writer.number == TT_WRITER_SPOOL || launch->mixed || !tt_team_gather(&team))
        return;
    bool written =
        tt_write_together(&team, began + telltale_now() - before_roll_call, &place, &error);
    tt_team_dismiss(&team);
    if (written)
        tt_spool_file_remove();
    if (team.rank == 0 && !written)
        tt_say("the log is lost: %s", error.message);
    else if (team.rank == 0 && tt_settings.verbose.number)
        tt_say("log: %s", place.path);
}

void tt_shutdown_at_exit(void)
{
}
