/* The job region of a Darshan log: who ran what and when, and the mounts. */
#ifndef TT_DARSHAN_JOB_H
#define TT_DARSHAN_JOB_H

#include "logutils/reader/darshan/stream.h"

struct tt_darshan_mount {
    const char *path, *type;
};

struct tt_darshan_job {
    int64_t uid, job_id;
    /* Nanoseconds since 1970. Before 3.41 a log has whole seconds, and Darshan takes the run to
     * fill them; `end` is then the last nanosecond of its second. */
    int64_t start, end;
    int32_t ranks;
    char metadata[TT_DARSHAN_METADATA_SIZE + 1]; /* lines of key=value */
    char command[TT_DARSHAN_MAX_JOB_SIZE];       /* the mounts' texts follow its terminator */
    size_t mount_count;
    struct tt_darshan_mount mounts[TT_DARSHAN_MAX_JOB_SIZE / sizeof "\nt\t/"]; /* longest first */
};

/* A failure is left in the stream. */
void tt_darshan_read_job(struct tt_darshan_job *job, struct tt_darshan_stream *stream);
/* The mount that darshan-parser gives for that name, or NULL. */
const struct tt_darshan_mount *tt_darshan_mount_of(const struct tt_darshan_job *job,
                                                   const char *name);

#endif
