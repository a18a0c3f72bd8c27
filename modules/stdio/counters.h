/* The STDIO module's counters: Darshan's, in its order, and then our own. */
#ifndef TT_STDIO_COUNTERS_H
#define TT_STDIO_COUNTERS_H

#include "modules/lib/io/counters.h"

// clang-format off
#define TT_STDIO_CALLS(X, field, name, help) \
    X(field, INTEGER, name, COUNT, SUM, help, .role = TELLTALE_ROLE_CALLS)

#define TT_STDIO_COUNTERS(X) \
    TT_STDIO_CALLS(X, opens, "STDIO_OPENS", "Streams opened, by any means.") \
    X(fdopens, INTEGER, "STDIO_FDOPENS", COUNT, SUM, "Those of them that fdopen opened.") \
    TT_STDIO_CALLS(X, reads, "STDIO_READS", "Calls that read something.") \
    TT_STDIO_CALLS(X, writes, "STDIO_WRITES", "Calls that wrote something.") \
    TT_STDIO_CALLS(X, seeks, "STDIO_SEEKS", "Calls of fseek, fsetpos and rewind.") \
    TT_STDIO_CALLS(X, flushes, "STDIO_FLUSHES", "Calls of fflush.") \
    X(bytes_written, INTEGER, "STDIO_BYTES_WRITTEN", BYTES, SUM, "Bytes written.", \
      .role = TELLTALE_ROLE_BYTES_OUT) \
    X(bytes_read, INTEGER, "STDIO_BYTES_READ", BYTES, SUM, \
      "Bytes read, less those that ungetc gave back.", .role = TELLTALE_ROLE_BYTES_IN) \
    X(max_byte_read, INTEGER, "STDIO_MAX_BYTE_READ", BYTES, MAX, "The highest offset read.") \
    X(max_byte_written, INTEGER, "STDIO_MAX_BYTE_WRITTEN", BYTES, MAX, \
      "The highest offset written.") \
    TT_RANK_COUNTERS(X, "STDIO_") \
    X(meta_time, DURATION, "STDIO_F_META_TIME", SECONDS, SUM, \
      "Time in opens, closes and seeks.", .role = TELLTALE_ROLE_TIME) \
    X(write_time, DURATION, "STDIO_F_WRITE_TIME", SECONDS, SUM, \
      "Time in flushes, and in writes that the buffer did not absorb.", \
      .role = TELLTALE_ROLE_TIME) \
    X(read_time, DURATION, "STDIO_F_READ_TIME", SECONDS, SUM, \
      "Time in reads that the buffer did not serve.", .role = TELLTALE_ROLE_TIME) \
    TT_FIRST_START(X, "STDIO_", open_start, "OPEN", "open") \
    TT_FIRST_START(X, "STDIO_", close_start, "CLOSE", "close") \
    TT_FIRST_START(X, "STDIO_", write_start, "WRITE", "write") \
    TT_FIRST_START(X, "STDIO_", read_start, "READ", "read") \
    TT_LAST_END(X, "STDIO_", open_end, "OPEN", "open") \
    TT_LAST_END(X, "STDIO_", close_end, "CLOSE", "close") \
    TT_LAST_END(X, "STDIO_", write_end, "WRITE", "timed write or flush") \
    TT_LAST_END(X, "STDIO_", read_end, "READ", "timed read") \
    TT_RANK_TIME_COUNTERS(X, "STDIO_") \
    TT_STDIO_CALLS(X, closes, "STDIO_CLOSES", "Calls of fclose.") \
    TT_STDIO_CALLS(X, errors, "STDIO_ERRORS", \
                   "Calls that failed and moved nothing. No other count includes them.") \
    TT_PLACE_COUNTERS(X, "STDIO_")
// clang-format on

struct tt_stdio_record {
    TT_STDIO_COUNTERS(TELLTALE_FIELD)
};

#endif
