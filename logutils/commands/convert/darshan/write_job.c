/* Writing the job region, which has room for 3 KB of command line and mounts. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "logutils/commands/convert/darshan/module_writer.h"
#include "logutils/reader/darshan/tables.h"
#include "runtime/common/format/run_tables.h"

enum { NANOSECONDS = 1000000000, NUMBERS = 7, MIN_COMMAND_ROOM = 1024 };
/* The last byte is a terminator. */
enum {
    TEXT_ROOM = TT_DARSHAN_MAX_JOB_SIZE - NUMBERS * TT_DARSHAN_WORD - TT_DARSHAN_METADATA_SIZE - 1
};

static int64_t or_else(int64_t value, int64_t fallback)
{
    return value == TELLTALE_UNAVAILABLE ? fallback : value;
}

static void put_numbers(struct tt_darshan_writer *writer, const struct telltale_record *run)
{
    const char *job_id = tt_run_text(run, "RUN_JOB_ID");
    int64_t ranks = or_else(tt_run_integer(run, "RUN_RANKS"), 0);
    if (ranks < 1)
        ranks = or_else(tt_run_integer(run, "RUN_PROCESSES"), 0);
    if (ranks < writer->ranks)
        ranks = writer->ranks;
    const int64_t numbers[NUMBERS] = {
        or_else(tt_run_integer(run, "RUN_UID"), -1),
        writer->start / NANOSECONDS,
        writer->start % NANOSECONDS,
        writer->end / NANOSECONDS,
        writer->end % NANOSECONDS,
        ranks < 1 ? 1 : ranks,
        job_id ? strtoll(job_id, NULL, 10) : 0,
    };
    uint8_t *bytes = tt_buffer_extend(&writer->raw, sizeof numbers);
    for (size_t i = 0; bytes && i < NUMBERS; i++)
        tt_store(bytes + i * TT_DARSHAN_WORD, TT_DARSHAN_WORD, (uint64_t)numbers[i]);
}

/* Adds a line if all of it fits. */
static void put_line(struct tt_buffer *lines, const char *key, const char *value)
{
    size_t start = lines->size;
    tt_put_bytes(lines, key, strlen(key));
    tt_darshan_put_escaped(lines, value, TT_DARSHAN_METADATA_SIZE);
    tt_put_bytes(lines, "\n", 1);
    if (!value || lines->size >= TT_DARSHAN_METADATA_SIZE)
        lines->size = start;
}

static void put_metadata(struct tt_darshan_writer *writer, const struct telltale_record *run)
{
    const struct telltale_record *origin = tt_darshan_origin(writer->log);
    const char *kept = tt_run_text(origin, "DARSHAN_METADATA");
    char copy[TT_DARSHAN_METADATA_SIZE + 1];
    snprintf(copy, sizeof copy, "%s", kept ? kept : "");
    struct tt_buffer lines = {0};
    if (!strstr(copy, "lib_ver="))
        put_line(&lines, "lib_ver=", origin ? "unknown" : PACKAGE_TARNAME "-" PACKAGE_VERSION);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        if (strchr(line, '='))
            put_line(&lines, "", line);
    if (!origin) {
        put_line(&lines, "telltale_run_id=", tt_run_text(run, "RUN_ID"));
        put_line(&lines, "telltale_job_id=", tt_run_text(run, "RUN_JOB_ID"));
        put_line(&lines, "telltale_ending=", tt_ending_name(tt_run_integer(run, "RUN_ENDING")));
    }
    tt_put_bytes(&writer->raw, lines.data, lines.size);
    tt_put_bytes(&writer->raw, (const char[TT_DARSHAN_METADATA_SIZE]){0},
                 TT_DARSHAN_METADATA_SIZE - lines.size);
    writer->raw.failed |= lines.failed;
    tt_buffer_free(&lines);
}

static bool put_mount(struct tt_buffer *mounts, const struct telltale_record *mount, size_t room)
{
    size_t start = mounts->size;
    const char *type = telltale_record_text(mount, 0);
    tt_put_bytes(mounts, "\n", 1);
    tt_darshan_put_escaped(mounts, type && *type ? type : "UNKNOWN", TEXT_ROOM);
    tt_put_bytes(mounts, "\t", 1);
    tt_darshan_put_escaped(mounts, mount->name, TEXT_ROOM);
    bool fits = !mounts->failed && mounts->size <= room &&
                !memchr(mounts->data + start, ' ', mounts->size - start);
    if (!fits)
        mounts->size = start;
    return fits;
}

/* Writes the whole mount table of a log that came from Darshan, if it fits. Otherwise writes only
 * the mounts that hold recorded files. */
static void put_mounts(struct tt_darshan_writer *writer, struct tt_buffer *mounts, size_t room)
{
    const struct telltale_schema *all =
        telltale_log_find_table(writer->log, TT_DARSHAN_MODULE, tt_darshan_mount_table.name);
    const struct telltale_record *mount;
    size_t count = 0;
    while ((mount = telltale_log_digest(writer->log, all, count)) && put_mount(mounts, mount, room))
        count++;
    if (count && !mount)
        return;
    if (mount)
        writer->notify("left out: the mount points that no file is on, for lack of room");
    mounts->size = 0;
    for (size_t i = 0; i < writer->mounts->count; i++)
        if (!put_mount(mounts, writer->mounts->records[i], room))
            writer->notify("left out: the mount point %s", writer->mounts->records[i]->name);
    /* Without a mount after it, darshan-parser loses the command line. */
    if (!mounts->size)
        tt_put_bytes(mounts, "\nUNKNOWN\tUNKNOWN", strlen("\nUNKNOWN\tUNKNOWN"));
}

void tt_darshan_put_job(struct tt_darshan_writer *writer)
{
    const struct telltale_record *run = telltale_log_run(writer->log);
    const char *command = tt_run_text(run, "RUN_COMMAND");
    size_t length = command ? strlen(command) : 0;
    struct tt_buffer mounts = {0};
    put_mounts(writer, &mounts,
               TEXT_ROOM - (length < MIN_COMMAND_ROOM ? length : MIN_COMMAND_ROOM));
    put_numbers(writer, run);
    put_metadata(writer, run);
    if (tt_run_end_is_open(run))
        writer->notify("left out: that the run's end is not known, and its time a lower bound");
    if (length > TEXT_ROOM - mounts.size)
        writer->notify("left out: the command line after %zu bytes", TEXT_ROOM - mounts.size);
    tt_darshan_put_escaped(&writer->raw, command, TEXT_ROOM - mounts.size);
    tt_put_bytes(&writer->raw, mounts.data, mounts.size);
    tt_put_text(&writer->raw, "");
    writer->raw.failed |= mounts.failed;
    tt_buffer_free(&mounts);
}
