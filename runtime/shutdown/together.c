#include "runtime/shutdown/together.h"

#include <string.h>

#include "logutils/format/error.h"
#include "logutils/format/log_writer.h"
#include "logutils/format/run_tables.h"
#include "logutils/format/settings.h"
#include "runtime/arena.h"
#include "runtime/shutdown/reduction.h"
#include "runtime/shutdown/writers.h"
#include "runtime/system.h"

struct job {
    struct tt_team *team;
    int64_t began;
    struct tt_place *place;
    struct telltale_error *error;
    enum tt_writer writer;
    enum tt_codec codec;
    int group_size;
    struct tt_set *digest;           /* rank 0's */
    struct tt_buffer body;           /* of a group's first rank */
    uint64_t body_offset, body_size; /* this rank's place in the body, and all of it */
};

static void agree_on_method(struct job *job, const struct tt_set *records)
{
    bool first = job->team->rank == 0;
    int64_t values[] = {records ? (int64_t)records->memory : 0,
                        first ? (int64_t)tt_settings.writer.number : 0,
                        first ? (int64_t)tt_settings.compression.number : 0,
                        first ? (int64_t)tt_settings.ranks_per_writer.number : 0};
    tt_team_maximum(job->team, values, TT_COUNT(values));
    job->group_size = tt_group_size(job->team->size, values[3], (size_t)values[0]);
    job->writer = (enum tt_writer)values[1];
    job->codec = (enum tt_codec)values[2];
}

/* With one group or one host, MPI-IO has nothing to coordinate. Only rank 0 knows the hosts. */
static bool wants_mpiio(const struct job *job)
{
    return job->digest && job->team->size > job->group_size &&
           tt_run_integer(tt_run_record(job->digest), "RUN_HOSTS") > 1;
}

static bool encode_body(struct job *job)
{
    struct tt_team *team = job->team;
    struct tt_set *records = tt_spool_records(tt_arena.base, tt_arena_size(), true, job->error);
    agree_on_method(job, records);
    job->digest = tt_reduce(team, records);
    tt_gather_group(team, records, job->group_size);
    enum tt_codec wanted = job->codec;
    if (team->rank % job->group_size == 0) {
        if (wanted == TT_CODEC_BZIP2 && !tt_codec_available(wanted))
            job->codec = TT_CODEC_ZLIB;
        tt_encode_body(&job->body, records, job->codec);
    }
    tt_set_destroy(records);

    job->body_offset = tt_team_sum_below(team, job->body.size);
    int64_t values[] = {(int64_t)(job->body_offset + job->body.size),
                        job->body.failed || (team->rank == 0 && !job->digest), job->codec != wanted,
                        wants_mpiio(job)};
    tt_team_maximum(team, values, TT_COUNT(values));
    if (values[2])
        tt_run_note_missing_codec(job->digest, wanted);
    if (job->writer == TT_WRITER_AUTO)
        job->writer = values[3] ? TT_WRITER_MPIIO : TT_WRITER_POSIX;
    job->body_size = (uint64_t)values[0];
    return (!values[1] && !team->broken) ||
           tt_fail(job->error, TELLTALE_NO_MEMORY, "the reduction failed on some rank");
}

static bool create_file(struct job *job)
{
    const struct tt_spool_header *header = tt_arena_header();
    const struct tt_destination destination = {telltale_name_text(header->log_dir),
                                               telltale_name_text(header->log_file)};
    int fd = tt_place_choose(job->place, &destination, tt_run_record(job->digest), job->error)
                 ? tt_place_create(job->place, job->error)
                 : -1;
    tt_close(fd);
    return fd >= 0;
}

/* Rank 0's part starts with the head. The others learn the file's name and the head's size. */
static void prepare_first_part(struct job *job, struct tt_buffer *part, struct tt_buffer *notice)
{
    struct telltale_record *run = tt_run_record(job->digest);
    tt_run_set_text(job->digest, run, "RUN_WRITER",
                    job->writer == TT_WRITER_MPIIO ? "mpiio" : "posix");
    tt_run_set_integer(run, "RUN_SHUTDOWN_TIME", telltale_nanoseconds(telltale_now() - job->began));
    tt_encode_head(part, job->digest, job->codec, job->body_size);
    tt_put_varint(notice, part->size);
    tt_put_bytes(part, job->body.data, job->body.size);
    notice->failed |= part->failed ? !tt_fail_memory(job->error) : !create_file(job);
    tt_put_text(notice, job->place->temporary);
}

static bool write_parts(struct job *job, const struct tt_part *part)
{
    struct tt_team *team = job->team;
    bool written = job->writer == TT_WRITER_MPIIO
                       ? tt_write_by_mpiio(team, job->group_size, part, job->error)
                       : !part->size || tt_write_plainly(part, job->error);
    /* A part is read back only when all are written: it is a neighbour's write that spoils it. */
    return tt_team_all(team, written) &&
           tt_team_all(team, !part->size || tt_check_part(part, job->error));
}

/* Each attempt has a new file, which a failed one can no longer write to. */
static bool attempt(struct job *job)
{
    struct tt_team *team = job->team;
    struct tt_buffer first_part = {0}, notice = {0};
    if (team->rank == 0)
        prepare_first_part(job, &first_part, &notice);
    tt_broadcast(team, &notice);

    struct tt_input input = tt_input_of(notice.data, notice.failed ? 0 : notice.size);
    uint64_t head_size = tt_get_varint(&input);
    const struct tt_buffer *bytes = team->rank ? &job->body : &first_part;
    const struct tt_part part = {tt_get_text(&input), bytes->data, bytes->size,
                                 team->rank ? head_size + job->body_offset : 0};
    bool written = tt_team_all(team, !input.failed) && write_parts(job, &part);
    if (team->rank == 0 && *job->place->temporary &&
        !(written && tt_place_publish(job->place, job->error))) {
        unlink(job->place->temporary);
        written = false;
    }
    tt_buffer_free(&first_part);
    tt_buffer_free(&notice);
    return tt_team_all(team, written) || (team->rank == 0 && written);
}

bool tt_write_together(struct tt_team *team, int64_t began, struct tt_place *place,
                       struct telltale_error *error)
{
    struct job job = {.team = team, .began = began, .place = place, .error = error};
    *place->temporary = '\0';
    tt_fail(error, TELLTALE_UNREADABLE, "the write failed on another rank");
    bool encoded = encode_body(&job), written = encoded && attempt(&job);
    if (encoded && !written && job.writer == TT_WRITER_MPIIO && !team->broken) {
        tt_run_note(job.digest, "MPI-IO was given up for plain writes: %s", error->message);
        job.writer = TT_WRITER_POSIX;
        written = attempt(&job);
    }
    tt_set_destroy(job.digest);
    tt_buffer_free(&job.body);
    return written;
}
