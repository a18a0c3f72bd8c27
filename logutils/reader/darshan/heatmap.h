/* The stored form of a heatmap. */
#ifndef TT_DARSHAN_HEATMAP_H
#define TT_DARSHAN_HEATMAP_H

/* The words after the rank. Then come the bytes written in each bin, and then those read. */
enum { TT_HEATMAP_WIDTH, TT_HEATMAP_BINS, TT_HEATMAP_WORDS = TT_HEATMAP_BINS + 3 };
/* The timeline has five rows of bins, which must fit into a table. Darshan makes at most 200. */
enum { TT_HEATMAP_MAX_BINS = 3000 };

/* In seconds. */
#define TT_HEATMAP_MIN_WIDTH 1e-6
#define TT_HEATMAP_MAX_WIDTH 1e6

/* Heatmaps are told apart by their ids, since anonymizing may have changed their names. */
#define TT_HEATMAP_POSIX_ID 16592106915301738621U
#define TT_HEATMAP_MPIIO_ID 3668870418325792824U
#define TT_HEATMAP_DFS_ID 1597927878319380788U

#endif
