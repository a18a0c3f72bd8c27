/* Reading the job region. */
#include "logutils/reader/darshan/job.h"

#define NANOSECONDS INT64_C(1000000000)
/* Leaves room for a run's own times below the year 2262, where nanoseconds overflow. */
#define LATEST_SECOND INT64_C(8000000000)

static int64_t take_integer(struct tt_darshan_stream *stream)
{
    const uint8_t *bytes = tt_darshan_take(stream, sizeof(int64_t));
    return bytes ? (int64_t)tt_darshan_load64(bytes, stream->source->header->big_endian) : 0;
}

static int64_t take_time(struct tt_darshan_stream *stream, int64_t fraction)
{
    int64_t seconds = take_integer(stream);
    if (stream->source->header->era == TT_DARSHAN_3_41)
        fraction = take_integer(stream);
    if (seconds >= 0 && seconds <= LATEST_SECOND && fraction >= 0 && fraction < NANOSECONDS)
        return seconds * NANOSECONDS + fraction;
    tt_darshan_damaged(stream, "its start or end is no date");
    return 0;
}

static void add_mount(struct tt_darshan_job *job, char *line)
{
    char *tab = strchr(line, '\t');
    if (!tab || tab == line || !tab[1] || job->mount_count == TT_COUNT(job->mounts))
        return;
    *tab = '\0';
    size_t at = job->mount_count++;
    for (; at > 0 && strlen(job->mounts[at - 1].path) < strlen(tab + 1); at--)
        job->mounts[at] = job->mounts[at - 1];
    job->mounts[at] = (struct tt_darshan_mount){.path = tab + 1, .type = line};
}

static void take_command_and_mounts(struct tt_darshan_job *job, struct tt_darshan_stream *stream)
{
    for (char *end = job->command; tt_darshan_more(stream); end++) {
        if (stream->taken == TT_DARSHAN_MAX_JOB_SIZE) {
            tt_darshan_damaged(stream, "it is longer than %d bytes", TT_DARSHAN_MAX_JOB_SIZE);
            return;
        }
        *end = (char)*tt_darshan_take(stream, 1);
    }
    char *rest = job->command;
    strsep(&rest, "\n");
    while (rest)
        add_mount(job, strsep(&rest, "\n"));
}

void tt_darshan_read_job(struct tt_darshan_job *job, struct tt_darshan_stream *stream)
{
    job->uid = take_integer(stream);
    job->start = take_time(stream, 0);
    job->end = take_time(stream, NANOSECONDS - 1);
    int64_t ranks = take_integer(stream);
    job->job_id = take_integer(stream);
    if (ranks < 1 || ranks > INT32_MAX)
        tt_darshan_damaged(stream, "it gives the job %lld processes", (long long)ranks);
    job->ranks = (int32_t)ranks;
    const uint8_t *metadata = tt_darshan_take(stream, TT_DARSHAN_METADATA_SIZE);
    if (metadata)
        memcpy(job->metadata, metadata, TT_DARSHAN_METADATA_SIZE);
    take_command_and_mounts(job, stream);
}

const struct tt_darshan_mount *tt_darshan_mount_of(const struct tt_darshan_job *job,
                                                   const char *name)
{
    for (size_t i = 0; i < job->mount_count; i++) {
        const char *path = job->mounts[i].path;
        if (strncmp(name, path, strlen(path)) == 0)
            return &job->mounts[i];
    }
    return NULL;
}
