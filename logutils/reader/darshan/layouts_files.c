/* The layouts of POSIX, MPI-IO and STDIO. Their names, roles and rules are those of our modules. */
#include "logutils/reader/darshan/rows.h"

#define PREFIX "POSIX_"
static const struct telltale_counter posix[] = {
    CALLS("OPENS", "Opens, with the next two."),
    COUNTED("FILENOS", "Calls of fileno."),
    COUNTED("DUPS", "Duplications of a descriptor."),
    CALLS("READS", "Reads."),
    CALLS("WRITES", "Writes."),
    CALLS("SEEKS", "Seeks."),
    CALLS("STATS", "Calls of the stat family."),
    CALLS("MMAPS", "Calls of mmap."),
    CALLS("FSYNCS", "Calls of fsync."),
    CALLS("FDSYNCS", "Calls of fdatasync."),
    CALLS("RENAME_SOURCES", "Renames from this name."),
    COUNTED("RENAME_TARGETS", "Renames to this name."),
    ROW("RENAMED_FROM", ID, NONE, FIRST, "Record id of the first file renamed to this name."),
    ATTRIBUTE("MODE", NONE, "Permissions asked for at creation."),
    BYTES_READ,
    BYTES_WRITTEN,
    MAX_BYTES,
    COUNTED("CONSEC_READS", "Reads that start where the last one ended."),
    COUNTED("CONSEC_WRITES", "Writes that start where the last one ended."),
    COUNTED("SEQ_READS", "Reads that start past the last one."),
    COUNTED("SEQ_WRITES", "Writes that start past the last one."),
    RW_SWITCHES,
    COUNTED("MEM_NOT_ALIGNED", "Accesses whose buffer is not aligned."),
    ATTRIBUTE("MEM_ALIGNMENT", BYTES, "The alignment of buffers that is looked for."),
    COUNTED("FILE_NOT_ALIGNED", "Accesses whose offset is not aligned."),
    ATTRIBUTE("FILE_ALIGNMENT", BYTES, "Block size of the file system."),
    SIZES(""),
    COMMONEST("STRIDE", "The commonest gaps between accesses."),
    COMMON_SIZES,
    RANKS,
    TIMES,
    VARIANCES,
    LOCATION,
};
#define SINCE_POSIX_4 "FILENOS DUPS RENAME_SOURCES RENAME_TARGETS RENAMED_FROM "
const struct tt_darshan_layout tt_darshan_posix = {
    TABLE("files", "POSIX calls on each file.", posix),
    .totalled = true,
    .revisions = {[3] = {.absent = SINCE_POSIX_4},
                  [2] = {.absent = SINCE_POSIX_4 LATER_STAMPS},
                  [1] = {.absent = SINCE_POSIX_4 LATER_STAMPS,
                         .gap_words = 4,
                         .gap_after = "MMAPS",
                         .gap = TT_DARSHAN_GAP_STREAM}},
};
#undef PREFIX

#define PREFIX "MPIIO_"
static const struct telltale_counter mpiio[] = {
    CALLS("INDEP_OPENS", "Opens by one process."),
    CALLS("COLL_OPENS", "Opens by several processes."),
    CALLS("INDEP_READS", "Independent reads."),
    CALLS("INDEP_WRITES", "Independent writes."),
    CALLS("COLL_READS", "Collective reads."),
    CALLS("COLL_WRITES", "Collective writes."),
    CALLS("SPLIT_READS", "Split collective reads."),
    CALLS("SPLIT_WRITES", "Split collective writes."),
    CALLS("NB_READS", "Nonblocking reads."),
    CALLS("NB_WRITES", "Nonblocking writes."),
    CALLS("SYNCS", "Syncs."),
    COUNTED("HINTS", "Opens and views that were given hints."),
    CALLS("VIEWS", "Views set."),
    ATTRIBUTE("MODE", NONE, "Access mode."),
    BYTES_READ,
    BYTES_WRITTEN,
    RW_SWITCHES,
    SIZES("AGG_"),
    COMMON_SIZES,
    RANKS,
    TIMES,
    VARIANCES,
    LOCATION,
};
const struct tt_darshan_layout tt_darshan_mpiio = {
    TABLE("files", "MPI-IO calls on each file.", mpiio),
    .totalled = true,
    .revisions = {[2] = {.absent = LATER_STAMPS}, [1] = {.absent = LATER_STAMPS}},
};
#undef PREFIX

#define PREFIX "STDIO_"
static const struct telltale_counter stdio[] = {
    CALLS("OPENS", "Opens, with the next."),
    COUNTED("FDOPENS", "Calls of fdopen."),
    CALLS("READS", "Reads."),
    CALLS("WRITES", "Writes."),
    CALLS("SEEKS", "Seeks."),
    CALLS("FLUSHES", "Flushes."),
    BYTES_WRITTEN,
    BYTES_READ,
    MAX_BYTES,
    RANKS,
    META_TIME,
    WRITE_TIME,
    READ_TIME,
    STARTED("OPEN"),
    STARTED("CLOSE"),
    STARTED("WRITE"),
    STARTED("READ"),
    ENDED("OPEN"),
    ENDED("CLOSE"),
    ENDED("WRITE"),
    ENDED("READ"),
    RANK_TIMES,
    VARIANCES,
    LOCATION,
};
const struct tt_darshan_layout tt_darshan_stdio = {
    TABLE("files", "Calls on streams of each file.", stdio),
    .totalled = true,
    .revisions = {[1] = {.absent = "FDOPENS"}},
};
