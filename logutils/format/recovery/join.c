#include "logutils/format/recovery/join.h"

#include <stdlib.h>
#include <time.h>

#include "logutils/format/error.h"
#include "logutils/format/recovery/meeting.h"
#include "logutils/format/recovery/partial_log.h"
#include "logutils/format/recovery/piece.h"

/* Each round takes all the pieces that wait, so only pieces that cannot be removed make many. */
enum { MOST_ROUNDS = 1000 };

struct joining {
    const struct tt_recovery *recovery;
    const struct tt_buffer *piece;
    struct telltale_error *error;
    struct tt_processes processes;
    struct tt_destination destination;
    bool has_first_rank;
    struct tt_meeting meeting;
    struct tt_place place;
};

void tt_report(const struct tt_recovery *recovery, struct tt_outcome outcome)
{
    if (recovery->report)
        recovery->report(&outcome, recovery->context);
}

bool tt_keep_waiting(const struct tt_recovery *recovery, double *waited)
{
    enum { MOMENT = 10000000 };
    if (*waited >= recovery->patience)
        return false;
    nanosleep(&(struct timespec){.tv_nsec = MOMENT}, NULL);
    *waited += MOMENT / 1e9;
    return true;
}

static const struct tt_process *first_left(const struct tt_processes *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->all[i].records)
            return &list->all[i];
    return NULL;
}

/* Writes what is in the list, and lets go of the lock. */
static bool write_logs(struct joining *joining, bool report)
{
    bool safe = true;
    tt_processes_settle(&joining->processes, joining->recovery->command);
    while (safe && first_left(&joining->processes)) {
        safe = tt_add_to_log(&joining->processes, &joining->destination, joining->recovery->writer,
                             &joining->place, joining->error);
        if (safe && report)
            tt_report(joining->recovery, (struct tt_outcome){TT_LOGGED, joining->place.path, NULL,
                                                             joining->has_first_rank});
    }
    if (safe)
        tt_meeting_clear(&joining->meeting);
    tt_processes_free(&joining->processes);
    tt_meeting_unlock(&joining->meeting);
    return safe;
}

/* A node that leaves a piece tries the lock afterwards, and a holder looks for pieces after it has
 * let go: so one of the two takes each piece. */
static void serve_others(struct joining *joining)
{
    struct tt_meeting *meeting = &joining->meeting;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        tt_processes_free(&joining->processes);
        if (!tt_meeting_take_pieces(meeting, &joining->processes) ||
            tt_meeting_lock(meeting, NULL) != 1 || !write_logs(joining, false))
            return;
    }
}

static bool join_at_destination(struct joining *joining)
{
    struct tt_meeting *meeting = &joining->meeting;
    if (!tt_place_choose(&meeting->place, &joining->destination, joining->processes.all->run,
                         joining->error))
        return false;
    int held;
    for (double waited = 0; !(held = tt_meeting_lock(meeting, joining->error)) &&
                            tt_keep_waiting(joining->recovery, &waited);)
        continue;
    if (held < 0)
        return false;
    if (held) {
        tt_meeting_take_pieces(meeting, &joining->processes);
        if (!write_logs(joining, true))
            return false;
    } else {
        char folder[PATH_MAX];
        if (!tt_meeting_leave_piece(meeting, joining->piece, joining->error))
            return false;
        tt_place_folder(folder, &meeting->place);
        tt_report(joining->recovery,
                  (struct tt_outcome){TT_HANDED_OVER, folder, NULL, joining->has_first_rank});
    }
    serve_others(joining);
    return true;
}

/* With no `log_dir`, the log goes where the run wanted it. */
static bool join_in(const struct tt_recovery *recovery, const struct tt_buffer *piece,
                    const char *log_dir, struct telltale_error *error)
{
    /* Too large for the stack of an application's thread. */
    struct joining *joining = calloc(1, sizeof *joining);
    struct tt_set *texts = tt_set_create();
    bool safe = joining && texts ? tt_piece_unpack(piece, &joining->processes, error)
                                 : tt_fail_memory(error);
    if (safe && joining->processes.count) {
        const struct tt_process *first = joining->processes.all;
        joining->recovery = recovery;
        joining->piece = piece;
        joining->error = error;
        joining->destination =
            (struct tt_destination){tt_set_text(texts, log_dir ? log_dir : first->log_dir),
                                    tt_set_text(texts, log_dir ? "" : first->log_file)};
        for (size_t i = 0; i < joining->processes.count; i++)
            joining->has_first_rank |= first[i].header.rank == 0;
        safe = texts->failed ? tt_fail_memory(error) : join_at_destination(joining);
    }
    if (joining) {
        tt_processes_free(&joining->processes);
        tt_buffer_free(&joining->meeting.taken);
    }
    tt_set_destroy(texts);
    free(joining);
    return safe;
}

bool tt_join(const struct tt_recovery *recovery, const struct tt_buffer *piece,
             struct telltale_error *error)
{
    return join_in(recovery, piece, recovery->log_dir, error) ||
           (recovery->spare_log_dir && join_in(recovery, piece, recovery->spare_log_dir, NULL));
}
