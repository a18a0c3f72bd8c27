#include "runtime/common/format/log_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/common/base/error.h"
#include "runtime/common/format/run_tables.h"

enum { LONGEST_PART = 48, COUNTED_TRIES = 9, MOST_TRIES = 100, SECOND = 1000000000 };

__attribute__((format(printf, 2, 3))) static bool format_path(char path[PATH_MAX],
                                                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static struct tm local_time(int64_t nanoseconds)
{
    time_t seconds = (time_t)(nanoseconds / SECOND);
    struct tm parts = {0};
    localtime_r(&seconds, &parts);
    return parts;
}

bool tt_log_folder(char folder[PATH_MAX], const char *directory, int64_t start)
{
    struct tm day = local_time(start);
    struct stat status;
    if (format_path(folder, "%s/%04d/%02d/%02d", directory, day.tm_year + 1900, day.tm_mon + 1,
                    day.tm_mday) &&
        stat(folder, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    return format_path(folder, "%s", directory);
}

struct part {
    char text[LONGEST_PART + 1];
};

/* Only characters that no shell or file system minds, and not the `_` that parts the name. */
static struct part name_part(const char *text, const char *fallback, size_t longest)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+";
    struct part part = {0};
    text = text && *text ? text : fallback;
    for (size_t i = 0; text[i] && i < longest; i++)
        part.text[i] = (char)(strchr(plain, text[i]) ? text[i] : '-');
    return part;
}

void tt_log_name_ending(char ending[TT_LOG_ENDING_SIZE], const struct telltale_record *run)
{
    snprintf(ending, TT_LOG_ENDING_SIZE, "%s" TT_LOG_SUFFIX,
             name_part(tt_run_text(run, "RUN_LAUNCH"), "0", TT_LOG_ID_DIGITS).text);
}

void tt_hidden_prefix(char hidden[TT_HIDDEN_SIZE], const char *launch)
{
    snprintf(hidden, TT_HIDDEN_SIZE, TT_HIDDEN_START "%s",
             name_part(launch, "0", TT_LOG_ID_DIGITS).text);
}

static int stem_length(const char *path)
{
    size_t length = strlen(path), suffix = strlen(TT_LOG_SUFFIX);
    return (int)(length > suffix && !strcmp(path + length - suffix, TT_LOG_SUFFIX) ? length - suffix
                                                                                   : length);
}

static bool choose_in_directory(struct tt_log_path *log_path, const char *directory,
                                const struct telltale_record *run, const char *ending)
{
    int64_t start = tt_run_integer(run, "RUN_START");
    struct tm moment = local_time(start);
    char folder[PATH_MAX], date[32];
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", &moment);
    const char *program = tt_run_text(run, "RUN_EXECUTABLE");
    program = program && strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    return tt_log_folder(folder, directory, start) &&
           format_path(log_path->path, "%s/%s_%s_%s_%s", folder, date,
                       name_part(tt_run_text(run, "RUN_JOB_ID"), "nojob", LONGEST_PART).text,
                       name_part(program, "unknown", LONGEST_PART).text, ending) &&
           format_path(log_path->spare, "%s", log_path->path);
}

/* A log file that the user named goes to the command's first run. It replaces a file from before
 * the command began. */
static bool choose_file(struct tt_log_path *log_path, const char *file,
                        const struct telltale_record *run, const char *ending)
{
    const char *token = tt_run_text(run, "RUN_TOKEN");
    log_path->replace_before = token ? strtoll(token, NULL, 10) : tt_run_integer(run, "RUN_START");
    return format_path(log_path->spare, "%.*s.%s", stem_length(file), file, ending) &&
           format_path(log_path->path, "%s",
                       tt_run_integer(run, "RUN_SPAWNED") == 1 ? log_path->spare : file);
}

bool tt_log_path_choose(struct tt_log_path *log_path, const struct tt_destination *destination,
                        const struct telltale_record *run, struct telltale_error *error)
{
    char ending[TT_LOG_ENDING_SIZE];
    tt_log_name_ending(ending, run);
    tt_hidden_prefix(log_path->hidden, tt_run_text(run, "RUN_LAUNCH"));
    log_path->temporary[0] = '\0';
    log_path->replace_before = 0;
    bool chosen = *destination->file
                      ? choose_file(log_path, destination->file, run, ending)
                      : choose_in_directory(log_path, destination->directory, run, ending);
    return chosen || tt_fail_system(error, "cannot name the log");
}

/* In a set-group-ID folder the group may read the log: that is how a site admits its analysts. */
static mode_t log_mode(const char *folder)
{
    struct stat status;
    mode_t site = S_ISGID | S_ISVTX;
    return stat(folder, &status) == 0 && (status.st_mode & site) == site ? 0640 : 0600;
}

static bool folder_of(char folder[PATH_MAX], const char *path)
{
    const char *slash = strrchr(path, '/');
    int length = slash && slash > path ? (int)(slash - path) : 1;
    return format_path(folder, "%.*s", length, slash ? path : ".");
}

void tt_log_path_folder(char folder[PATH_MAX], const struct tt_log_path *log_path)
{
    folder_of(folder, log_path->path);
}

bool tt_destination_folder(char folder[PATH_MAX], const struct tt_destination *destination,
                           int64_t start)
{
    return *destination->file ? folder_of(folder, destination->file)
                              : tt_log_folder(folder, destination->directory, start);
}

static bool has_year_folder(const char *folder)
{
    enum { YEARS_BACK = 10 };
    int year = local_time(time(NULL) * (int64_t)SECOND).tm_year + 1900;
    char path[PATH_MAX];
    for (int ago = 0; ago <= YEARS_BACK; ago++)
        if (format_path(path, "%s/%04d/01/01", folder, year - ago) && access(path, F_OK) == 0)
            return true;
    return false;
}

bool tt_fail_to_create(struct telltale_error *error, const char *folder)
{
    int cause = errno;
    bool ran_out = cause == EACCES && has_year_folder(folder);
    errno = cause;
    return ran_out ? tt_fail(error, TELLTALE_UNREADABLE,
                             "the log tree %.150s has run out of days, and its owner must run "
                             "`telltale log-tree`",
                             folder)
                   : tt_fail_system(error, "cannot create a file in %s", folder);
}

int tt_log_path_create(struct tt_log_path *log_path, struct telltale_error *error)
{
    char folder[PATH_MAX];
    tt_log_path_folder(folder, log_path);
    int fd = -1;
    if (format_path(log_path->temporary, "%s/%s-XXXXXX" TT_TEMPORARY_SUFFIX, folder,
                    log_path->hidden))
        fd = mkostemps(log_path->temporary, (int)strlen(TT_TEMPORARY_SUFFIX), O_CLOEXEC);
    if (fd < 0) {
        log_path->temporary[0] = '\0';
        tt_fail_to_create(error, folder);
    } else {
        fchmod(fd, log_mode(folder));
    }
    return fd;
}

/* Fails with EEXIST rather than replace a file. */
static bool rename_exclusively(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno == EEXIST)
        return false;
    /* Parallel and network file systems often lack that flag, and a few lack links too. */
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    struct stat status;
    if (errno == EEXIST || lstat(to, &status) == 0) {
        errno = EEXIST;
        return false;
    }
    return rename(from, to) == 0;
}

static bool is_replaceable(const struct tt_log_path *log_path)
{
    /* The kernel stamps files by a clock that lags by up to a tick. */
    enum { LAG = 20000000 };
    struct stat status;
    return log_path->replace_before && lstat(log_path->path, &status) == 0 &&
           S_ISREG(status.st_mode) &&
           (status.st_size == 0 || status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec <
                                       log_path->replace_before - LAG);
}

/* The number that makes a name unique. In a site's folder another user could take a predictable
 * name and the next few, so later tries are random. */
static unsigned number_for(int try)
{
    unsigned number = (unsigned)try;
    if (try > COUNTED_TRIES)
        syscall(SYS_getrandom, &number, sizeof number, GRND_NONBLOCK);
    return number;
}

bool tt_log_path_publish(struct tt_log_path *log_path, struct telltale_error *error)
{
    bool published = is_replaceable(log_path)
                         ? rename(log_path->temporary, log_path->path) == 0
                         : rename_exclusively(log_path->temporary, log_path->path);
    /* A number goes before the launch's id, which stays at the end of every name. */
    int cut = (int)(strlen(log_path->spare) - (TT_LOG_ENDING_SIZE - 1));
    for (int try = 1; !published && errno == EEXIST && try <= MOST_TRIES; try++) {
        bool named = try == 1 || cut < 0
                         ? format_path(log_path->path, "%s", log_path->spare)
                         : format_path(log_path->path, "%.*s%u-%s", cut, log_path->spare,
                                       number_for(try), log_path->spare + cut);
        published = named && rename_exclusively(log_path->temporary, log_path->path);
    }
    return published || tt_fail_system(error, "cannot name the log %s", log_path->path);
}
