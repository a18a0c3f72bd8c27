#include "runtime/shutdown/shutdown.h"

#include "logutils/format/error.h"
#include "logutils/format/recovery/recovery.h"
#include "logutils/format/recovery/spool_folder.h"
#include "logutils/format/settings.h"
#include "runtime/arena.h"
#include "runtime/shutdown/together.h"
#include "runtime/spool_file.h"
#include "runtime/system.h"

/* What the user is told: at most one line for a job. */
struct voice {
    bool silent;
    const char *trouble; /* what is already known to stand in the way of the log, or NULL */
};

static void announce(const char *path)
{
    if (tt_settings.verbose.number)
        tt_say("log: %s", path);
}

/* Only rank 0 complains. Where another process will do the writing, it must foresee the failure. */
static void tell_user(const struct tt_outcome *outcome, void *context)
{
    struct voice *voice = context;
    const char *trouble = outcome->kind == TT_LIVE ? voice->trouble : outcome->cause;
    if (voice->silent)
        return;
    if (outcome->kind == TT_LOGGED && outcome->has_first_rank)
        announce(outcome->subject);
    else if (trouble && telltale_process()->rank == 0)
        tt_say("no log: %s%s", trouble,
               outcome->subject
                   ? "; `telltale recover --log-dir DIR` on the job's nodes can still make it"
                   : "");
    voice->silent = true;
}

static void recover_on_this_node(const struct tt_recovery *recovery)
{
    int folder = tt_spool_file_open_folder();
    if (folder >= 0)
        tt_recover_folder(recovery, folder);
    tt_close(folder);
}

/* Each process closes its file and then looks at the others, so the last one finds all closed. */
static void write_through_spool(struct voice voice)
{
    const struct tt_spool_header *header = tt_arena_header();
    const struct tt_recovery recovery = {
        .launch = header->launch, .writer = "spool", .report = tell_user, .context = &voice};
    struct telltale_error error;
    const char *folder = telltale_name_text(header->log_dir);
    if (!voice.trouble && !header->log_file && access(folder, X_OK) != 0) {
        tt_fail_system(&error, "cannot create a file in %s", folder);
        voice.trouble = error.message;
    }
    if (!tt_spool_file_is_whole() && tt_recover_image(&recovery, tt_arena.base, tt_arena_size()))
        tt_spool_file_remove();
    tt_spool_file_close();
    recover_on_this_node(&recovery);
}

static void recover_all_but(const char *launch)
{
    recover_on_this_node(
        &(struct tt_recovery){.spared_launch = launch, .writer = "recover", .time_limit = 0.5});
}

static void write_ranks_log(const struct tt_launch *launch, int64_t began)
{
    static struct tt_place place;
    struct telltale_error error;
    struct tt_team team;
    int64_t before_roll_call = telltale_now();
    if (tt_settings.writer.number == TT_WRITER_SPOOL || launch->mixed || !tt_team_gather(&team)) {
        write_through_spool((struct voice){0});
        return;
    }
    bool written =
        tt_write_together(&team, began + telltale_now() - before_roll_call, &place, &error);
    tt_team_dismiss(&team);
    if (written && team.rank == 0)
        announce(place.path);
    if (written)
        tt_spool_file_remove();
    else
        write_through_spool((struct voice){.trouble = team.broken ? NULL : error.message});
}

void tt_shutdown_in_finalize(const struct tt_launch *launch, int64_t began)
{
    write_ranks_log(launch, began);
    /* The ranks' wrapper scripts and children come second, once the ranks' files are in their log.
     */
    if (tt_settings.serial.number && telltale_process()->node_leader && !tt_spool_file_is_whole())
        recover_all_but(NULL);
}

/* Else each of a script's commands would open the files of all before it. */
static bool leave_to_parent(void)
{
    tt_spool_file_close();
    int folder = tt_spool_file_open_folder();
    bool recorded = folder >= 0 && tt_spool_is_recording(folder, getppid());
    tt_close(folder);
    return recorded;
}

bool tt_is_collected_by_run(void)
{
    return *tt_settings.run_token.text && tt_launched_rank() < 0 && tt_spool_file_is_whole();
}

void tt_shutdown_at_exit(void)
{
    bool serial = tt_arena_header()->flags & TT_SPOOL_SERIAL,
         supervised = *tt_settings.run_token.text;
    if (serial && tt_is_collected_by_run())
        return;
    telltale_pause();
    if (!serial || !tt_spool_file_is_whole() || !leave_to_parent()) {
        write_through_spool((struct voice){.silent = serial && !tt_settings.verbose.number});
        /* A shell leaves by _exit, where no log can be written. */
        if (serial && !supervised)
            recover_all_but(NULL);
    }
    telltale_resume();
}

void tt_recover_earlier_jobs(void)
{
    /* What this command did without MPI is not over, and must not take the name of the ranks' log.
     */
    struct tt_launch own;
    tt_launch_identify_serial(&own, tt_arena_header());
    recover_all_but(tt_settings.serial.number ? own.key : NULL);
}
