/* The layouts of the modules for DAOS, its file interface DFS, and Blue Gene/Q. */
#include "logutils/reader/darshan/rows.h"

#define PREFIX "DFS_"
static const struct telltale_counter dfs[] = {
    CALLS("OPENS", "Opens."),
    COUNTED("GLOBAL_OPENS", "Opens from a global handle."),
    COUNTED("LOOKUPS", "Look-ups."),
    COUNTED("DUPS", "Duplications of a handle."),
    CALLS("READS", "Reads."),
    COUNTED("READXS", "Reads of several ranges."),
    CALLS("WRITES", "Writes."),
    COUNTED("WRITEXS", "Writes of several ranges."),
    COUNTED("NB_READS", "Nonblocking reads."),
    COUNTED("NB_WRITES", "Nonblocking writes."),
    CALLS("GET_SIZES", "Inquiries of the size."),
    CALLS("PUNCHES", "Punches."),
    CALLS("REMOVES", "Removals."),
    CALLS("STATS", "Calls of the stat family."),
    BYTES_READ,
    BYTES_WRITTEN,
    RW_SWITCHES,
    SIZES(""),
    COMMON_SIZES,
    ATTRIBUTE("CHUNK_SIZE", BYTES, "Size of a chunk."),
    RANKS,
    TIMES,
    LOCATION,
};
const struct tt_darshan_layout tt_darshan_dfs = {
    TABLE("files", "DFS calls on each file.", dfs),
    .trailer = TT_DARSHAN_CONTAINER,
    .totalled = true,
};
#undef PREFIX

#define PREFIX "DAOS_"
static const struct telltale_counter daos[] = {
    ARRAY(9, "OBJ_*", INTEGER, COUNT, SUM, "Calls of the object interface.",
          .labels = "OPENS FETCHES UPDATES PUNCHES DKEY_PUNCHES AKEY_PUNCHES DKEY_LISTS AKEY_LISTS "
                    "RECX_LISTS"),
    ARRAY(8, "ARRAY_*", INTEGER, COUNT, SUM, "Calls of the array interface.",
          .labels = "OPENS READS WRITES GET_SIZES SET_SIZES STATS PUNCHES DESTROYS"),
    ARRAY(6, "KV_*", INTEGER, COUNT, SUM, "Calls of the key-value interface.",
          .labels = "OPENS GETS PUTS REMOVES LISTS DESTROYS"),
    COUNTED("NB_OPS", "Nonblocking calls."),
    BYTES_READ,
    BYTES_WRITTEN,
    RW_SWITCHES,
    SIZES(""),
    COMMON_SIZES,
    ATTRIBUTE("OBJ_OTYPE", NONE, "Type of the object."),
    ATTRIBUTE("ARRAY_CELL_SIZE", BYTES, "Size of an array's cell."),
    ATTRIBUTE("ARRAY_CHUNK_SIZE", BYTES, "Size of an array's chunk."),
    RANKS,
    TIMES,
    LOCATION,
};
const struct tt_darshan_layout tt_darshan_daos = {
    TABLE("objects", "DAOS calls on each object.", daos),
    .trailer = TT_DARSHAN_OBJECT,
    .totalled = true,
};
#undef PREFIX

#define PREFIX "BGQ_"
static const struct telltale_counter bgq[] = {
    ATTRIBUTE("CSJOBID", NONE, "Job id of the control system."),
    ATTRIBUTE("NNODES", COUNT, "Compute nodes."),
    ATTRIBUTE("RANKSPERNODE", COUNT, "Ranks on each."),
    ATTRIBUTE("DDRPERNODE", NONE, "Memory of each."),
    ATTRIBUTE("INODES", COUNT, "I/O nodes."),
    ARRAY(5, "*NODES", INTEGER, COUNT, FIRST, "Nodes along each dimension of the torus.",
          .labels = "A B C D E"),
    ATTRIBUTE("TORUSENABLED", NONE, "The dimensions that are a torus."),
    ROW("F_TIMESTAMP", TIMESTAMP, SECONDS, MIN_NONZERO, "When this was recorded."),
    LOCATION,
};
const struct tt_darshan_layout tt_darshan_bgq = {
    TABLE("partition", "The job's part of a Blue Gene/Q.", bgq),
    .revisions = {[1] = {.gap_words = 1}},
};
