#include "logutils/catalog/open.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "logutils/catalog/migrations.h"
#include "logutils/catalog/schema.h"

enum { APPLICATION_ID = 0x54656c6c /* "Tell" */, PRIVATE_MODE = 0640, BUSY_TIMEOUT_MS = 30000 };

/* Sets the mode regardless of the umask. SQLite gives its journal files the catalog's mode. */
static int open_private(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
    if (fd >= 0)
        fchmod(fd, PRIVATE_MODE);
    return fd < 0 && errno == EEXIST ? open(path, O_RDWR | O_CLOEXEC) : fd;
}

static bool connect_to(struct tt_catalog *catalog, int mode)
{
    /* An absolute path is never taken for a URI or for ":memory:". */
    char path[PATH_MAX];
    if (!realpath(catalog->path, path) || access(path, R_OK) != 0)
        return tt_catalog_refuse(catalog, strerror(errno));
    /* SQLite's memory statistics take a lock in every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sqlite3_open_v2(path, &catalog->db, mode | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return tt_catalog_fail(catalog);
    /* If the write-ahead log's files stay, readers need no right to create them. */
    int keep = 1;
    sqlite3_file_control(catalog->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
    sqlite3_busy_timeout(catalog->db, BUSY_TIMEOUT_MS);
    return true;
}

static bool check_version(struct tt_catalog *catalog)
{
    if (tt_select_integer(catalog, "PRAGMA application_id") != APPLICATION_ID)
        return tt_catalog_refuse(catalog, "it is not a catalog that telltale ingest made");
    catalog->version = (int)tt_select_integer(catalog, "PRAGMA user_version");
    if (catalog->version > TT_CATALOG_VERSION)
        return tt_catalog_refuse(catalog, "this catalog needs a later release of Telltale");
    return catalog->version >= TT_OLDEST_CATALOG_VERSION ||
           tt_catalog_refuse(catalog,
                             "its schema is older than any release: ingest into a new catalog");
}

static bool take_lock(struct tt_catalog *catalog)
{
    char path[PATH_MAX + 8];
    snprintf(path, sizeof path, "%s-lock", sqlite3_db_filename(catalog->db, "main"));
    catalog->lock = open_private(path);
    if (catalog->lock >= 0 && flock(catalog->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return tt_catalog_refuse(catalog, errno == EWOULDBLOCK ? "another ingest is at work on it"
                                                           : strerror(errno));
}

static bool is_blank(struct tt_catalog *catalog)
{
    return !tt_select_integer(catalog, "SELECT count(*) FROM sqlite_master") && !catalog->failed;
}

static void create_tables(struct tt_catalog *catalog)
{
    tt_execute(catalog, "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN");
    tt_create_catalog_tables(catalog);
    tt_execute(catalog, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
               APPLICATION_ID, TT_CATALOG_VERSION);
}

bool tt_catalog_open_to_write(struct tt_catalog *catalog, const char *path, bool create)
{
    *catalog = (struct tt_catalog){.path = path, .lock = -1};
    int fd = create ? open_private(path) : open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return tt_catalog_refuse(catalog, strerror(errno));
    close(fd);
    /* The version is checked first, so that no lock file is left beside a foreign file. */
    if (!connect_to(catalog, SQLITE_OPEN_READWRITE) ||
        !(is_blank(catalog) || check_version(catalog)) || !take_lock(catalog))
        return false;
    if (is_blank(catalog))
        create_tables(catalog);
    else if (check_version(catalog))
        tt_migrate(catalog);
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
