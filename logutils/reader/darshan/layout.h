/* Darshan's fixed-size records as tables: an id, a rank, and a word for each value. */
#ifndef TT_DARSHAN_LAYOUT_H
#define TT_DARSHAN_LAYOUT_H

#include <telltale/module.h>

enum { TT_DARSHAN_MAX_COUNTERS = 96, TT_DARSHAN_MAX_REVISIONS = 3 };

/* Words of an older version that no counter stands for. */
enum tt_darshan_gap {
    TT_DARSHAN_GAP_IGNORED,
    TT_DARSHAN_GAP_ADDED,  /* to the counter before it */
    TT_DARSHAN_GAP_STREAM, /* if its first word is positive, the record is one of a stream */
};

/* How an older version differs from the newest. Counters are named without the prefix. */
struct tt_darshan_revision {
    const char *absent;
    uint32_t gap_words;
    const char *gap_after; /* or NULL, for a gap before the first counter */
    enum tt_darshan_gap gap;
};

/* What follows the counters. */
enum tt_darshan_trailer {
    TT_DARSHAN_NO_TRAILER = 0,
    TT_DARSHAN_CONTAINER = 4, /* words: the UUIDs of a pool and a container */
    TT_DARSHAN_OBJECT = 6,    /* the same, and an object's id */
};

struct tt_darshan_layout {
    const char *prefix;
    /* The counters are in the order in which they are stored and printed. The last two are the
     * mount point and the file system, which are not stored. */
    struct telltale_table table;
    const char *stored_first; /* a counter that is stored first but printed last */
    enum tt_darshan_trailer trailer;
    bool totalled; /* darshan-parser prints totals for the module */
    struct tt_darshan_revision revisions[TT_DARSHAN_MAX_REVISIONS + 2]; /* by version */
};

extern const struct tt_darshan_layout tt_darshan_posix, tt_darshan_mpiio, tt_darshan_stdio,
    tt_darshan_h5f, tt_darshan_h5d, tt_darshan_pnetcdf_file, tt_darshan_pnetcdf_var, tt_darshan_bgq,
    tt_darshan_dfs, tt_darshan_daos;

/* Where the values of one version are, in words after the id and the rank. */
struct tt_darshan_offsets {
    int16_t counters[TT_DARSHAN_MAX_COUNTERS]; /* or -1 */
    int16_t gap, trailer, size;
};
void tt_darshan_compute_offsets(struct tt_darshan_offsets *offsets,
                                const struct tt_darshan_layout *layout, uint32_t version);

#endif
