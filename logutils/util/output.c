/* Buffered output with quick number formatting. */
#include "logutils/util/output.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

enum { FILE_BUFFER = 64 << 10, MEMORY_BUFFER = 256, LONGEST_NUMBER = 32 };

struct tt_output tt_stdout;

bool tt_output_flush(struct tt_output *out)
{
    if (out->file) {
        bool written = !out->size || fwrite(out->data, 1, out->size, out->file) == out->size;
        if ((!written || fflush(out->file) != 0 || ferror(out->file)) && !out->error)
            out->error = errno ? errno : EIO;
        out->size = 0;
    }
    return !out->error;
}

void tt_output_free(struct tt_output *out)
{
    free(out->data);
    out->data = NULL;
    out->size = out->capacity = 0;
}

void tt_output_make_room(struct tt_output *out, size_t size)
{
    tt_output_flush(out);
    if (out->capacity - out->size > size)
        return;
    out->capacity = 2 * (out->size + size) + (out->file ? FILE_BUFFER : MEMORY_BUFFER);
    char *grown = realloc(out->data, out->capacity);
    if (!grown) {
        fputs("telltale: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    out->data = grown;
}

void tt_printf(struct tt_output *out, const char *format, ...)
{
    for (size_t needed = LONGEST_NUMBER;;) {
        char *next = tt_output_reserve(out, needed);
        size_t room = out->capacity - out->size;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(next, room, format, arguments);
        va_end(arguments);
        needed = length < 0 ? 0 : (size_t)length;
        if (needed < room) {
            out->size += needed;
            return;
        }
    }
}

/* Writes the last `count` digits of `value`, two at a time. */
static char *put_digits(char *next, uint64_t value, int count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(next + left - 2, pairs + 2 * (value % 100), 2);
    if (left)
        *next = (char)('0' + value % 10);
    return next + count;
}

static char *put_number(char *next, bool negative, uint64_t value)
{
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    if (negative)
        *next++ = '-';
    return put_digits(next, value, count);
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

void tt_print_unsigned(struct tt_output *out, uint64_t value)
{
    tt_output_advance(out, put_number(tt_output_reserve(out, LONGEST_NUMBER), false, value));
}

void tt_print_integer(struct tt_output *out, int64_t value)
{
    char *next = tt_output_reserve(out, LONGEST_NUMBER);
    tt_output_advance(out, put_number(next, value < 0, magnitude(value)));
}

static inline void print_decimal(struct tt_output *out, bool negative, uint64_t scaled,
                                 uint64_t scale, int decimals)
{
    char *next = put_number(tt_output_reserve(out, LONGEST_NUMBER), negative, scaled / scale);
    *next++ = '.';
    tt_output_advance(out, put_digits(next, scaled % scale, decimals));
}

void tt_print_nanoseconds(struct tt_output *out, int64_t nanoseconds)
{
    print_decimal(out, nanoseconds < 0, magnitude(nanoseconds), 1000000000, 9);
}

void tt_print_microseconds(struct tt_output *out, int64_t nanoseconds)
{
    print_decimal(out, nanoseconds < 0, (magnitude(nanoseconds) + 500) / 1000, 1000000, 6);
}

void tt_print_wide(struct tt_output *out, tt_int128 value, int decimals)
{
    char text[2 * LONGEST_NUMBER], *end = text + sizeof text, *start = end;
    bool negative = value < 0;
    for (int count = 0; value || count <= decimals; count++, value /= 10) {
        if (decimals && count == decimals)
            *--start = '.';
        *--start = (char)('0' + abs((int)(value % 10)));
    }
    if (negative)
        *--start = '-';
    tt_print_bytes(out, start, (size_t)(end - start));
}

void tt_print_fixed(struct tt_output *out, double value)
{
    /* Below 2^43 the product is off by less than 0.001, so away from a tie it rounds as the exact
     * one does. */
    double scaled = fabs(value) * 1e6;
    if (scaled < 0x1p43) {
        uint64_t whole = (uint64_t)scaled;
        double fraction = scaled - (double)whole;
        if (fabs(fraction - 0.5) > 0.001) {
            print_decimal(out, signbit(value), whole + (fraction > 0.5), 1000000, 6);
            return;
        }
    }
    tt_printf(out, "%f", value);
}

void tt_print_real(struct tt_output *out, double value)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        print_decimal(out, signbit(value), 10 * (uint64_t)fabs(value), 10, 1);
        return;
    }
    char text[LONGEST_NUMBER];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    tt_print(out, text);
}
