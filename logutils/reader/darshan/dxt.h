/* The stored form of DXT's traces. */
#ifndef TT_DARSHAN_DXT_H
#define TT_DARSHAN_DXT_H

/* The words after the rank. The segments of the writes follow, then those of the reads. */
enum { TT_DXT_SHARED, TT_DXT_HOST, TT_DXT_WRITES = TT_DXT_HOST + 8, TT_DXT_READS, TT_DXT_WORDS };
enum { TT_DXT_HOST_SIZE = 64 };
/* The words of a segment. Only a module's newest version has the thread. */
enum { TT_DXT_OFFSET, TT_DXT_LENGTH, TT_DXT_START, TT_DXT_END, TT_DXT_THREAD };

#endif
