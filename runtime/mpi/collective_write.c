#include "runtime/mpi/collective_write.h"

#include <errno.h>
#include <string.h>

#include "runtime/common/base/error.h"
#include "runtime/common/base/file_io.h"
#include "runtime/common/format/log_writer.h"
#include "runtime/common/format/run_tables.h"
#include "runtime/common/recovery/folder_probe.h"
#include "runtime/common/settings/settings.h"
#include "runtime/core/arena.h"
#include "runtime/core/helper.h"
#include "runtime/core/system.h"
#include "runtime/mpi/reduction.h"
#include "runtime/mpi/roll_call.h"
#include "runtime/mpi/writers.h"

struct job {
    struct tt_log_write *writing;
    struct tt_comm *comm;
    struct tt_log_path *log_path;
    struct telltale_error *error;
    bool by_mpiio;
    enum tt_codec codec;
    int group_size;
    struct tt_set *digest;           /* rank 0's */
    struct tt_buffer body;           /* of a group's first rank */
    uint64_t body_offset, body_size; /* this rank's place in the body, and all of it */
    int folder_state;                /* what the helper has answered on this rank, or -1 */
    bool probes_for_first; /* this is rank 1, with the same host and log folder as rank 0 */
    bool lacks_locks;      /* on any rank */
};

/* ---- The contents ---- */

/* One helper does both on rank 0's node, since starting it is most of the cost. */
static struct tt_answer probe_and_watch(void)
{
    return tt_helper_ask(&(struct tt_request){
        .task = tt_helper_should_watch() ? TT_TASK_PROBE_AND_WATCH : TT_TASK_PROBE});
}

/* Equal on ranks for which a probe would find the same. Not negative. */
static int64_t probe_key(void)
{
    const struct tt_spool_header *header = tt_arena_header();
    const char *texts[] = {header->host, telltale_name_text(header->log_dir),
                           telltale_name_text(header->log_file)};
    uint64_t hash = TT_HASH_START;
    for (size_t i = 0; i < TT_COUNT(texts); i++)
        hash = tt_hash(hash, texts[i], strlen(texts[i]) + 1);
    return (int64_t)(hash >> 1);
}

static void agree_on_method(struct job *job, const struct tt_set *records)
{
    struct tt_comm *comm = job->comm;
    bool first = comm->rank == 0;
    uint64_t memory = records ? records->memory : 0;
    int64_t values[] = {(int64_t)(tt_comm_sum_below(comm, memory) + memory),
                        first && tt_settings.writer.number != TT_WRITER_POSIX,
                        first ? (int64_t)tt_settings.compression.number : 0,
                        first ? (int64_t)tt_settings.ranks_per_writer.number : 0,
                        first ? probe_key() : 0};
    tt_comm_maximum(comm, values, TT_COUNT(values));
    job->group_size = tt_group_size(comm->size, values[3], (size_t)(values[0] / comm->size));
    job->by_mpiio = values[1];
    job->codec = (enum tt_codec)values[2];
    job->probes_for_first = comm->rank == 1 && values[4] == probe_key();
}

static bool encode_body(struct job *job, struct tt_set *records)
{
    struct tt_comm *comm = job->comm;
    agree_on_method(job, records);
    job->digest = tt_reduce(comm, records);
    enum tt_codec wanted = job->codec;
    job->codec = tt_codec_or_next_best(wanted);
    tt_gather_group(comm, records, job->group_size, job->codec, &job->body);
    /* Rank 1 is idle while rank 0 encodes their group's records. */
    int probed = job->probes_for_first ? probe_and_watch().letter : TT_NO_HELPER;

    job->body_offset = tt_comm_sum_below(comm, job->body.size);
    int64_t values[] = {(int64_t)(job->body_offset + job->body.size),
                        job->body.failed || (comm->rank == 0 && !job->digest), job->codec != wanted,
                        probed};
    tt_comm_maximum(comm, values, TT_COUNT(values));
    /* Rank 0 repeats a probe that has failed, to learn the cause. */
    if (comm->rank == 0 && values[3] != TT_NO_HELPER && values[3] != TT_FOLDER_FAILING)
        job->folder_state = (int)values[3];
    if (values[2])
        tt_run_note_missing_codec(job->digest, wanted);
    job->body_size = (uint64_t)values[0];
    return (!values[1] && !comm->broken) ||
           tt_fail(job->error, TELLTALE_NO_MEMORY, "the reduction failed on some rank");
}

/* ---- The folder. No rank touches it before a helper on its node has, and has come back. ---- */

static void take_probe(struct job *job, struct tt_answer answer)
{
    job->folder_state = answer.letter;
    if (answer.letter == TT_FOLDER_FAILING)
        tt_fail(job->error, TELLTALE_UNREADABLE, "%s", answer.text);
}

static bool may_touch_folder(const struct job *job)
{
    return job->folder_state != TT_HELPER_HANGS && job->folder_state != TT_FOLDER_FAILING;
}

static bool agree_on_folder(struct job *job, const struct tt_extent *part, bool has_path)
{
    if (has_path && part->size && job->folder_state < 0 && !tt_roll_call_is_local())
        take_probe(job, tt_helper_ask(
                            &(struct tt_request){.task = TT_TASK_PROBE, .log_file = part->path}));
    int64_t values[] = {!has_path || !may_touch_folder(job), job->folder_state == TT_HELPER_HANGS,
                        job->folder_state == TT_FOLDER_WITHOUT_LOCKS};
    tt_comm_maximum(job->comm, values, TT_COUNT(values));
    job->lacks_locks = values[2];
    if ((job->writing->folder_hangs = values[1]))
        tt_fail(job->error, TELLTALE_UNREADABLE,
                "the log's folder has not answered within TELLTALE_LOG_WAIT");
    return !values[0] && !job->comm->broken;
}

/* The space is claimed first, since Open MPI reports a full disk on the application's stderr. */
static bool create_file(struct job *job, uint64_t size)
{
    const struct tt_spool_header *header = tt_arena_header();
    const struct tt_destination destination = {telltale_name_text(header->log_dir),
                                               telltale_name_text(header->log_file)};
    int fd = tt_log_path_choose(job->log_path, &destination, tt_run_record(job->digest), job->error)
                 ? tt_log_path_create(job->log_path, job->error)
                 : -1;
    bool has_room = fd < 0 ||
                    (tt_size_allowed(size) && (syscall(SYS_fallocate, fd, 0, 0, size) == 0 ||
                                               (errno != ENOSPC && errno != EDQUOT))) ||
                    tt_fail_system(job->error, "cannot write the log");
    tt_close(fd);
    return fd >= 0 && has_room;
}

/* ---- The write ---- */

/* Rank 0's part starts with the head. The others learn the file's name and the head's size. */
static void prepare_first_part(struct job *job, struct tt_buffer *part, struct tt_buffer *notice)
{
    struct telltale_record *run = tt_run_record(job->digest);
    tt_run_set_text(job->digest, run, "RUN_WRITER", job->by_mpiio ? "mpiio" : "posix");
    tt_run_set_integer(run, "RUN_SHUTDOWN_TIME",
                       telltale_nanoseconds(telltale_now() - job->writing->began));
    tt_encode_head(part, job->digest, job->codec, job->body_size);
    uint64_t head_size = part->size;
    tt_put_varint(notice, head_size);
    tt_put_bytes(part, job->body.data, job->body.size);
    if (job->folder_state < 0)
        take_probe(job, probe_and_watch());
    notice->failed |= part->failed
                          ? !tt_fail_memory(job->error)
                          : !may_touch_folder(job) || !create_file(job, head_size + job->body_size);
    tt_put_text(notice, job->log_path->temporary);
}

static bool write_parts(struct job *job, struct tt_extent *part)
{
    struct tt_comm *comm = job->comm;
    part->lacks_locks = job->lacks_locks;
    bool written = job->by_mpiio ? tt_write_by_mpiio(comm, job->group_size, part, job->error)
                                 : !part->size || tt_write_plainly(part, job->error);
    /* A part is read back only when all are written, since it is a neighbour's write that can
     * corrupt it. */
    return tt_comm_all(comm, written) &&
           tt_comm_all(comm, !part->size || tt_check_extent(part, job->error));
}

enum result { WRITTEN, WRITE_FAILED, NOT_TRIED };

/* Each attempt writes a new file, so that late writes of a failed attempt cannot reach it. */
static enum result attempt(struct job *job)
{
    struct tt_comm *comm = job->comm;
    struct tt_buffer first_part = {0}, notice = {0};
    if (comm->rank == 0)
        prepare_first_part(job, &first_part, &notice);
    tt_broadcast(comm, &notice);

    struct tt_input input = tt_input_of(notice.data, notice.failed ? 0 : notice.size);
    uint64_t head_size = tt_get_varint(&input);
    const struct tt_buffer *bytes = comm->rank ? &job->body : &first_part;
    struct tt_extent part = {tt_get_text(&input), bytes->data, bytes->size,
                             comm->rank ? head_size + job->body_offset : 0};
    bool has_folder = agree_on_folder(job, &part, !input.failed);
    bool written = has_folder && write_parts(job, &part);
    /* Where the folder hangs, recovery clears the file away. */
    if (comm->rank == 0 && *job->log_path->temporary && !job->writing->folder_hangs &&
        !(written && tt_log_path_publish(job->log_path, job->error))) {
        unlink(job->log_path->temporary);
        written = false;
    }
    tt_buffer_free(&first_part);
    tt_buffer_free(&notice);
    if (!has_folder)
        return NOT_TRIED;
    return tt_comm_all(comm, written) || (comm->rank == 0 && written) ? WRITTEN : WRITE_FAILED;
}

bool tt_collective_write(struct tt_log_write *writing, struct tt_comm *comm, struct tt_set *records)
{
    struct job job = {.writing = writing,
                      .comm = comm,
                      .log_path = &writing->log_path,
                      .error = &writing->error,
                      .folder_state = -1};
    enum result result = encode_body(&job, records) ? attempt(&job) : NOT_TRIED;
    if (result == WRITE_FAILED && job.by_mpiio && !comm->broken) {
        tt_run_note(job.digest, "MPI-IO was given up for plain writes: %s", job.error->message);
        job.by_mpiio = false;
        result = attempt(&job);
    }
    tt_set_destroy(job.digest);
    tt_buffer_free(&job.body);
    if (result == WRITTEN && comm->rank && telltale_process()->node_leader &&
        tt_helper_should_watch())
        tt_helper_send(&(struct tt_request){.task = TT_TASK_WATCH}, false);
    return result == WRITTEN;
}
