/* `telltale convert`: to and from Darshan's format, to another compression, and anonymized. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/analysis/reading.h"
#include "logutils/commands/convert/darshan/writer.h"
#include "logutils/commands/convert/log_copy.h"
#include "logutils/reader/backend.h"
#include "logutils/util/command.h"
#include "logutils/util/message.h"
#include "logutils/util/new_file.h"
#include "logutils/util/output.h"
#include "logutils/util/text_file.h"

enum { MIN_KEY = 16, MAX_KEY = 4096 };
enum format { BY_NAME = -1, TELLTALE, DARSHAN };

static int format = BY_NAME, codec = TT_CODEC_ZLIB;
static bool anonymize, force, quiet;
static const char *key_path;

/* A line end after the key is not part of it, so that editors do not change the pseudonyms. */
static bool read_key(struct tt_key *key)
{
    struct tt_buffer secret = {0};
    bool whole = tt_read_text_file(&secret, key_path, MAX_KEY);
    size_t size = whole ? secret.size - 1 : 0;
    while (size > 0 && (secret.data[size - 1] == '\n' || secret.data[size - 1] == '\r'))
        size--;
    if (!whole && errno != EFBIG)
        tt_complain("%s: cannot read the key: %s", key_path, strerror(errno));
    else if (size < MIN_KEY)
        tt_complain("%s: a key has %d to %d bytes; 'head -c 32 /dev/urandom' makes one", key_path,
                    MIN_KEY, MAX_KEY);
    else
        tt_key_set(key, secret.data, size);
    tt_buffer_free(&secret);
    return size >= MIN_KEY;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

static bool may_write(const char *path, const struct stat *input)
{
    struct stat status;
    if (is_same_file(path, input))
        tt_complain("%s: this is the input, which is never overwritten", path);
    else if (key_path && stat(key_path, &status) == 0 && is_same_file(path, &status))
        tt_complain("%s: this is the key, which is never overwritten", path);
    else if (lstat(path, &status) != 0)
        return true;
    else if (!S_ISREG(status.st_mode))
        tt_complain("%s: it exists, and is not a plain file", path);
    else if (!force)
        tt_complain("%s: it exists; --force replaces it", path);
    else
        return true;
    return false;
}

static void ignore_notice(const char *message, ...)
{
    (void)message;
}

/* The Darshan writer reads a log twice, so it gets an anonymized copy, in a file with no name. */
static struct telltale_log *anonymized_copy(struct tt_reading *input, const char *beside,
                                            struct tt_key *key)
{
    struct telltale_error error;
    struct telltale_log *copy = NULL;
    int fd = tt_new_file_create(beside);
    if (fd < 0)
        return NULL;
    tt_new_file_abandon();
    if (tt_copy_log(input->log, fd, TT_CODEC_ZLIB, key, &error))
        copy = tt_log_adopt(fd, &error);
    else
        close(fd);
    if (!copy)
        tt_reading_report(input, error.message);
    return copy;
}

static bool write_log(struct telltale_log *log, struct tt_reading *input, const char *path,
                      mode_t mode, struct tt_key *key)
{
    struct telltale_error error;
    int fd = tt_new_file_create(path);
    if (fd < 0)
        return false;
    bool written = format == DARSHAN
                       ? tt_darshan_write(log, fd, codec, quiet ? ignore_notice : tt_say, &error)
                       : tt_copy_log(log, fd, codec, key, &error);
    if (!written)
        tt_complain("%s: not converted: %s", input->path, error.message);
    written = written && tt_new_file_publish(fd, path, mode, force);
    tt_new_file_abandon();
    close(fd);
    return written;
}

static bool convert_log(struct tt_reading *input, const char *path, struct tt_key *key)
{
    struct stat status;
    if (fstat(input->log->fd, &status) != 0 || !may_write(path, &status))
        return false;
    if (!quiet)
        tt_reading_tell_skipped(input);
    mode_t mode = (status.st_mode & 0666) | S_IRUSR | S_IWUSR;
    if (format == TELLTALE || !key)
        return write_log(input->log, input, path, mode, key);
    struct telltale_log *copy = anonymized_copy(input, path, key);
    bool written = copy && write_log(copy, input, path, mode, NULL);
    telltale_log_close(copy);
    return written;
}

static int convert(int count, char **paths)
{
    (void)count;
    struct tt_key key;
    if (anonymize != (key_path != NULL))
        return tt_misuse("--anonymize and --key-file go together");
    if (strcmp(paths[1], "-") == 0)
        return tt_misuse("a log cannot be written to standard output");
    if (anonymize && !read_key(&key))
        return TT_FAILURE;
    if (!tt_codec_available(codec))
        return tt_complain("the %s library is missing", tt_codec_name(codec));
    const char *suffix = strrchr(paths[1], '.');
    if (format == BY_NAME)
        format = suffix && strcmp(suffix, ".darshan") == 0 ? DARSHAN : TELLTALE;

    struct tt_reading input;
    bool converted = tt_reading_open(&input, paths[0]) && !input.problems &&
                     convert_log(&input, paths[1], anonymize ? &key : NULL);
    return tt_reading_close(&input) == TT_SUCCESS && converted ? TT_SUCCESS : TT_FAILURE;
}

static const struct tt_option options[] = {
    {"to", .argument = "telltale|darshan", .choice = &format,
     .help = "By default darshan if OUT ends in .darshan, and else telltale."},
    {"compression", .argument = "none|zlib|bzip2", .help = "By default, zlib.", .choice = &codec},
    {"anonymize", .help = "Replace users, commands, hosts and paths.", .flag = &anonymize},
    {"key-file", .argument = "FILE", .text = &key_path,
     .help = "The secret from which the pseudonyms are made."},
    {"force", 'f', .help = "Replace OUT if it exists.", .flag = &force},
    {"quiet", 'q', .help = "Do not say what is left out.", .flag = &quiet},
    {0},
};

const struct tt_command tt_convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .summary = "Convert a log to or from Darshan's format, recompress it or anonymize it.",
    .options = options,
    .takes = TT_TAKES_ONE_LOG,
    .least_operands = 2,
    .most_operands = 2,
    .run = convert,
};
