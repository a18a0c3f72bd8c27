/* Where a run's log goes, and how it gets there under a name that no other log has. */
#ifndef TT_LOG_PATH_H
#define TT_LOG_PATH_H

#include <limits.h>

#include <telltale/log.h>

#define TT_LOG_SUFFIX ".telltale"
#define TT_TEMPORARY_SUFFIX ".part"

struct tt_destination {
    const char *directory; /* TELLTALE_LOG_DIR, absolute */
    const char *file;      /* TELLTALE_LOG_FILE, absolute; or empty */
};

/* How the name of a run's log ends, unless the user chose it: its launch's id and the suffix. */
enum { TT_LOG_ID_DIGITS = 12, TT_LOG_ENDING_SIZE = TT_LOG_ID_DIGITS + sizeof TT_LOG_SUFFIX };
void tt_log_name_ending(char ending[TT_LOG_ENDING_SIZE], const struct telltale_record *run);

/* How the names of a launch's working files in the log's folder start. */
#define TT_HIDDEN_START ".telltale-"
enum { TT_HIDDEN_SIZE = sizeof TT_HIDDEN_START + TT_LOG_ID_DIGITS };
void tt_hidden_prefix(char hidden[TT_HIDDEN_SIZE], const char *launch);

/* The names of a log that is being written. */
struct tt_log_path {
    char hidden[TT_HIDDEN_SIZE];
    char temporary[PATH_MAX];
    char path[PATH_MAX];
    char spare[PATH_MAX];   /* the name to take if another run has `path` */
    int64_t replace_before; /* a file at `path` that is older than this time is replaced */
};

/* The folder for logs of runs that start at that time (nanoseconds since 1970):
 * DIRECTORY/YEAR/MONTH/DAY if that exists, else DIRECTORY. */
bool tt_log_folder(char folder[PATH_MAX], const char *directory, int64_t start);
/* The same, or the folder of the destination's file. */
bool tt_destination_folder(char folder[PATH_MAX], const struct tt_destination *destination,
                           int64_t start);
/* Reports, by errno, that no file could be created in a folder for logs. */
bool tt_fail_to_create(struct telltale_error *error, const char *folder);

/* Chooses the names for the run, given its record. */
bool tt_log_path_choose(struct tt_log_path *log_path, const struct tt_destination *destination,
                        const struct telltale_record *run, struct telltale_error *error);
void tt_log_path_folder(char folder[PATH_MAX], const struct tt_log_path *log_path);
/* Creates the empty temporary file beside the log, and returns its descriptor or -1. */
int tt_log_path_create(struct tt_log_path *log_path, struct telltale_error *error);
/* Gives the temporary file its name, which is then in `path`. */
bool tt_log_path_publish(struct tt_log_path *log_path, struct telltale_error *error);

#endif
