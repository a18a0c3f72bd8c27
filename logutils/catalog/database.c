/* Opening, creating and checking a catalog. */
#include "logutils/catalog/database.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/catalog/schema.h"
#include "logutils/util/message.h"

enum { APPLICATION_ID = 0x54656c6c /* "Tell" */, PRIVATE = 0640, PATIENCE_MS = 30000 };

#define NO_TEMPORARY_FILES \
    "a query cannot write its temporary files: set TMPDIR to a folder with room"

static bool refuse(struct tt_catalog *catalog, const char *reason)
{
    if (!catalog->failed)
        tt_say("%s: %s", catalog->path, reason);
    catalog->failed = true;
    return false;
}

/* Reports SQLite's latest error, unless something failed earlier. */
static bool fail(struct tt_catalog *catalog)
{
    int code = sqlite3_extended_errcode(catalog->db);
    bool writing =
        code == SQLITE_FULL || code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_GETTEMPPATH;
    return refuse(catalog, writing && sqlite3_db_readonly(catalog->db, "main") == 1
                               ? NO_TEMPORARY_FILES
                               : sqlite3_errmsg(catalog->db));
}

bool tt_execute(struct tt_catalog *catalog, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        refuse(catalog, strerror(ENOMEM));
    if (!catalog->failed && sqlite3_exec(catalog->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(catalog);
    sqlite3_free(sql);
    return !catalog->failed;
}

sqlite3_stmt *tt_prepare(struct tt_catalog *catalog, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    if (!sql)
        refuse(catalog, strerror(ENOMEM));
    if (!catalog->failed && sqlite3_prepare_v2(catalog->db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail(catalog);
    sqlite3_free(sql);
    return statement;
}

bool tt_next_row(struct tt_catalog *catalog, sqlite3_stmt *statement)
{
    int result = catalog->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        fail(catalog);
    sqlite3_reset(statement);
    return false;
}

int64_t tt_run_statement(struct tt_catalog *catalog, sqlite3_stmt *statement)
{
    if (!tt_next_row(catalog, statement))
        return 0;
    int64_t value = sqlite3_column_int64(statement, 0);
    sqlite3_reset(statement);
    return value;
}

int64_t tt_ask(struct tt_catalog *catalog, const char *sql)
{
    sqlite3_stmt *statement = tt_prepare(catalog, "%s", sql);
    int64_t value = tt_run_statement(catalog, statement);
    sqlite3_finalize(statement);
    return value;
}

/* Whatever the umask. SQLite gives its own files beside the catalog the catalog's permissions. */
static int open_private(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
    if (fd >= 0)
        fchmod(fd, PRIVATE);
    return fd < 0 && errno == EEXIST ? open(path, O_RDWR | O_CLOEXEC) : fd;
}

static bool connect_to(struct tt_catalog *catalog, int mode)
{
    /* An absolute path is never taken for a URI or for ":memory:". */
    char path[PATH_MAX];
    if (!realpath(catalog->path, path) || access(path, R_OK) != 0)
        return refuse(catalog, strerror(errno));
    /* Its counting takes a lock in every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sqlite3_open_v2(path, &catalog->db, mode | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail(catalog);
    /* With these files kept, members of the group need no right to write. */
    int keep = 1;
    sqlite3_file_control(catalog->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
    sqlite3_busy_timeout(catalog->db, PATIENCE_MS);
    return true;
}

static bool check_version(struct tt_catalog *catalog)
{
    if (tt_ask(catalog, "PRAGMA application_id") != APPLICATION_ID)
        return refuse(catalog, "it is not a catalog that telltale ingest made");
    int64_t version = tt_ask(catalog, "PRAGMA user_version");
    if (version > TT_CATALOG_VERSION)
        return refuse(catalog, "this catalog needs a later release of Telltale");
    catalog->is_old = version < TT_CATALOG_VERSION;
    return version >= TT_OLDEST_CATALOG_VERSION ||
           refuse(catalog, "its schema is older than any release: ingest into a new catalog");
}

static bool take_lock(struct tt_catalog *catalog)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s-lock", sqlite3_db_filename(catalog->db, "main"));
    catalog->lock = open_private(path);
    if (catalog->lock >= 0 && flock(catalog->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return refuse(catalog,
                  errno == EWOULDBLOCK ? "another ingest is at work on it" : strerror(errno));
}

static bool is_blank(struct tt_catalog *catalog)
{
    return !tt_ask(catalog, "SELECT count(*) FROM sqlite_master") && !catalog->failed;
}

static void lay_out(struct tt_catalog *catalog)
{
    tt_execute(catalog, "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN");
    tt_schema_lay_out(catalog);
    tt_execute(catalog, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
               APPLICATION_ID, TT_CATALOG_VERSION);
}

static void upgrade(struct tt_catalog *catalog)
{
    tt_execute(catalog, "BEGIN IMMEDIATE");
    tt_schema_upgrade(catalog);
    tt_execute(catalog, "PRAGMA user_version = %d; COMMIT", TT_CATALOG_VERSION);
    catalog->is_old = false;
}

bool tt_catalog_open_to_write(struct tt_catalog *catalog, const char *path, bool create)
{
    *catalog = (struct tt_catalog){.path = path, .lock = -1};
    int fd = create ? open_private(path) : open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return refuse(catalog, strerror(errno));
    close(fd);
    /* Nothing is left beside a file that is not ours. */
    if (!connect_to(catalog, SQLITE_OPEN_READWRITE) ||
        !(is_blank(catalog) || check_version(catalog)) || !take_lock(catalog))
        return false;
    if (is_blank(catalog))
        lay_out(catalog);
    else if (check_version(catalog) && catalog->is_old)
        upgrade(catalog);
    /* What is deleted is overwritten, as a purge may be for privacy. */
    return tt_execute(catalog, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536;"
                               "PRAGMA wal_autocheckpoint = 8192;"
                               "PRAGMA journal_size_limit = 268435456; PRAGMA secure_delete = ON");
}

bool tt_catalog_open_to_read(struct tt_catalog *catalog, const char *path)
{
    *catalog = (struct tt_catalog){.path = path, .lock = -1};
    /* One transaction, so that everything sees the same state while an ingest goes on. The file is
     * mapped, so the cache's size mostly says how much is sorted at a time, in another thread. */
    return connect_to(catalog, SQLITE_OPEN_READONLY) &&
           tt_execute(catalog, "PRAGMA mmap_size = 2147418112; PRAGMA cache_size = -4096;"
                               "PRAGMA threads = 2; PRAGMA temp.cache_size = -65536; BEGIN") &&
           check_version(catalog);
}

bool tt_catalog_close(struct tt_catalog *catalog)
{
    for (sqlite3_stmt *each; catalog->db && (each = sqlite3_next_stmt(catalog->db, NULL));)
        sqlite3_finalize(each);
    sqlite3_close(catalog->db);
    if (catalog->lock >= 0)
        close(catalog->lock);
    return !catalog->failed;
}
