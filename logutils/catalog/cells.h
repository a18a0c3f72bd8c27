/* Rows on their way from the thread or rank that read a log to the one that writes the catalog:
 * values one after the other, each with its SQLite type. */
#ifndef TT_CELLS_H
#define TT_CELLS_H

#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include <telltale/counters.h>

#include "runtime/common/base/bytes.h"
#include "runtime/common/format/wide.h"

/* NULL reads as 0 in every member. */
struct tt_cell {
    int type, length; /* of a text; -1 if it is not known */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

static inline void tt_put_word_cell(struct tt_buffer *out, int type, const void *word)
{
    uint8_t *bytes = tt_buffer_extend(out, word ? 9 : 1);
    if (bytes)
        *bytes = (uint8_t)(word ? type : SQLITE_NULL);
    if (bytes && word)
        memcpy(bytes + 1, word, 8);
}

/* These four are named after the columns' types. What is unavailable becomes NULL. */
static inline void tt_put_INTEGER(struct tt_buffer *out, int64_t value)
{
    tt_put_word_cell(out, SQLITE_INTEGER, value == TELLTALE_UNAVAILABLE ? NULL : &value);
}

static inline void tt_put_REAL(struct tt_buffer *out, double value)
{
    tt_put_word_cell(out, SQLITE_FLOAT, isfinite(value) ? &value : NULL);
}

/* SQLite keeps a real in an INTEGER column if it is too large for an integer. */
static inline void tt_put_AMOUNT(struct tt_buffer *out, tt_int128 value)
{
    if (tt_fits_cell(value))
        tt_put_INTEGER(out, (int64_t)value);
    else
        tt_put_REAL(out, tt_to_double(value));
}

static inline void tt_put_TEXT(struct tt_buffer *out, const char *text)
{
    tt_put_varint(out, text ? SQLITE_TEXT : SQLITE_NULL);
    if (text)
        tt_put_text(out, text);
}

static inline struct tt_cell tt_get_cell(struct tt_input *input)
{
    struct tt_cell cell = {.type = (int)tt_get_varint(input)};
    if (cell.type == SQLITE_TEXT) {
        cell.text = tt_get_text(input);
        cell.length = input->failed ? 0 : (int)((const char *)input->next - cell.text - 1);
    } else if (cell.type != SQLITE_NULL && tt_input_left(input) >= 8) {
        memcpy(&cell.integer, input->next, 8);
        input->next += 8;
    }
    return cell;
}

static inline void tt_bind_cell(sqlite3_stmt *statement, int index, const struct tt_cell *cell)
{
    if (cell->type == SQLITE_INTEGER)
        sqlite3_bind_int64(statement, index, cell->integer);
    else if (cell->type == SQLITE_FLOAT)
        sqlite3_bind_double(statement, index, cell->real);
    else
        sqlite3_bind_text(statement, index, cell->text, cell->length, SQLITE_STATIC);
}

#endif
