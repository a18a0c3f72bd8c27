#include "runtime/shutdown/shutdown.h"

#include "logutils/format/recovery/recovery.h"
#include "logutils/format/settings.h"
#include "runtime/arena.h"
#include "runtime/shutdown/together.h"
#include "runtime/spool_file.h"
#include "runtime/system.h"

static void announce(const char *path)
{
    if (tt_settings.verbose.number)
        tt_say("log: %s", path);
}

/* Only the node of rank 0 speaks, so that a job gets one line. */
static void tell_user(const struct tt_outcome *outcome, void *told)
{
    if (!outcome->has_first_rank || *(bool *)told)
        return;
    *(bool *)told = true;
    if (outcome->kind == TT_LOGGED)
        announce(outcome->subject);
    else if (outcome->kind == TT_FAILED && outcome->subject)
        tt_say("no log: %s; `telltale recover --log-dir DIR` on the job's nodes can still make it",
               outcome->cause);
    else if (outcome->kind == TT_FAILED)
        tt_say("no log: %s", outcome->cause);
}

static void recover_on_this_node(const struct tt_recovery *recovery)
{
    int folder = tt_spool_file_open_folder();
    if (folder >= 0)
        tt_recover_folder(recovery, folder);
    tt_close(folder);
}

/* Each process closes its file and then looks at the others, so the last one finds all closed. */
static void write_through_spool(bool speak)
{
    bool told = !speak;
    const struct tt_recovery recovery = {.launch = tt_arena_header()->launch,
                                         .writer = "spool",
                                         .report = tell_user,
                                         .context = &told};
    if (!tt_spool_file_is_whole() && tt_recover_image(&recovery, tt_arena.base, tt_arena_size()))
        tt_spool_file_remove();
    tt_spool_file_close();
    recover_on_this_node(&recovery);
}

static bool write_with_other_ranks(int64_t began)
{
    static struct tt_place place;
    struct telltale_error error;
    struct tt_team team;
    int64_t before_roll_call = telltale_now();
    if (!tt_team_gather(&team))
        return false;
    bool written =
        tt_write_together(&team, began + telltale_now() - before_roll_call, &place, &error);
    tt_team_dismiss(&team);
    if (written && team.rank == 0)
        announce(place.path);
    return written;
}

void tt_shutdown_in_finalize(const struct tt_launch *launch, int64_t began)
{
    if (tt_settings.writer.number != TT_WRITER_SPOOL && !launch->mixed &&
        write_with_other_ranks(began))
        tt_spool_file_remove();
    else
        write_through_spool(true);
}

void tt_shutdown_at_exit(void)
{
    bool serial = tt_arena_header()->flags & TT_SPOOL_SERIAL;
    /* `telltale run` collects the processes on its own node, once and not after each of them. */
    if (serial && *tt_settings.run_token.text && tt_launched_rank() < 0 && tt_spool_file_is_whole())
        return;
    telltale_pause();
    write_through_spool(!serial || tt_settings.verbose.number);
    /* A shell leaves by _exit, where no log can be written. */
    if (serial && !*tt_settings.run_token.text)
        tt_recover_earlier_jobs();
    telltale_resume();
}

void tt_recover_earlier_jobs(void)
{
    recover_on_this_node(&(struct tt_recovery){.writer = "recover", .time_limit = 0.5});
}
