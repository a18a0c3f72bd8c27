/* Buffered output with quick number formatting, to a file or to memory.
 *
 * Failure is sticky: carry on, and look at what tt_output_flush returns in the end. */
#ifndef TT_OUTPUT_H
#define TT_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "runtime/common/format/wide.h"

/* Zeros make an output that collects `size` bytes in `data`; set `file` to write there instead. */
struct tt_output {
    FILE *file;
    char *data;
    size_t size, capacity;
    int error; /* the errno of the first failure */
};

/* Standard output, which main flushes and checks. Flush it before mixing in printf. */
extern struct tt_output tt_stdout;

/* Returns whether everything so far has been written. */
bool tt_output_flush(struct tt_output *out);
/* Frees the buffer. It neither flushes nor closes the file. */
void tt_output_free(struct tt_output *out);
/* Ends the program if memory runs out. */
void tt_output_make_room(struct tt_output *out, size_t size);

/* Room for `size` more bytes. Fill some, then pass their end to tt_output_advance. */
static inline char *tt_output_reserve(struct tt_output *out, size_t size)
{
    if (__builtin_expect(out->capacity - out->size <= size, 0))
        tt_output_make_room(out, size);
    return out->data + out->size;
}

static inline void tt_output_advance(struct tt_output *out, const char *end)
{
    out->size = (size_t)(end - out->data);
}

static inline void tt_print_bytes(struct tt_output *out, const void *bytes, size_t size)
{
    memcpy(tt_output_reserve(out, size), bytes, size);
    out->size += size;
}

/* Prints without escaping. Text that a user chose goes through escape.h. */
static inline void tt_print(struct tt_output *out, const char *text)
{
    tt_print_bytes(out, text, strlen(text));
}

static inline void tt_print_char(struct tt_output *out, char character)
{
    *tt_output_reserve(out, 1) = character;
    out->size++;
}

void tt_printf(struct tt_output *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void tt_print_unsigned(struct tt_output *out, uint64_t value);
void tt_print_integer(struct tt_output *out, int64_t value);
/* Seconds with nine decimals. */
void tt_print_nanoseconds(struct tt_output *out, int64_t nanoseconds);
/* The same, rounded to six decimals. */
void tt_print_microseconds(struct tt_output *out, int64_t nanoseconds);
/* All digits, of which the last `decimals` come after a point. Slower than the above. */
void tt_print_wide(struct tt_output *out, tt_int128 value, int decimals);
/* Exactly what "%f" gives. */
void tt_print_fixed(struct tt_output *out, double value);
/* Enough digits to read back as the same finite number. */
void tt_print_real(struct tt_output *out, double value);

#endif
