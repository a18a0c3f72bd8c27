/* Printing one value of a record as text, CSV or JSON. */
#ifndef TT_VALUE_H
#define TT_VALUE_H

#include <math.h>

#include <telltale/log.h>

#include "logutils/util/escape.h"

enum tt_style { TT_STYLE_TEXT, TT_STYLE_CSV, TT_STYLE_JSON };
#define TT_STYLE_CHOICES "text|csv|json"

static inline void tt_print_unavailable(struct tt_output *out, enum tt_style style)
{
    tt_print(out, style == TT_STYLE_TEXT ? "-1" : style == TT_STYLE_JSON ? "null" : "");
}

static inline void tt_print_text(struct tt_output *out, enum tt_style style, const char *text)
{
    if (!text)
        tt_print_unavailable(out, style);
    else if (style == TT_STYLE_TEXT)
        tt_print_escaped(out, text);
    else if (style == TT_STYLE_CSV)
        tt_print_csv(out, text);
    else
        tt_print_json(out, text);
}

/* In JSON it is a string, since many readers keep only 53 bits of a number. */
static inline void tt_print_id(struct tt_output *out, enum tt_style style, uint64_t id)
{
    tt_print(out, style == TT_STYLE_JSON ? "\"" : "");
    tt_print_unsigned(out, id);
    tt_print(out, style == TT_STYLE_JSON ? "\"" : "");
}

/* A timestamp is shown in seconds since `origin`, and "never" as a 0 without decimals. */
static inline __attribute__((always_inline)) void
tt_print_value(struct tt_output *out, enum tt_style style, enum telltale_type type,
               union telltale_value value, int64_t origin)
{
    if (type == TELLTALE_TEXT)
        tt_print_text(out, style, value.text);
    else if (type == TELLTALE_INTEGER && value.id < 10)
        tt_print_char(out, (char)('0' + value.id));
    else if (type == TELLTALE_REAL ? !isfinite(value.real) : value.integer == TELLTALE_UNAVAILABLE)
        tt_print_unavailable(out, style);
    else if (type == TELLTALE_DURATION)
        tt_print_nanoseconds(out, value.integer);
    else if (type == TELLTALE_TIMESTAMP && value.integer)
        tt_print_nanoseconds(out, (int64_t)(value.id - (uint64_t)origin));
    else if (type == TELLTALE_REAL && style == TT_STYLE_TEXT)
        tt_print_fixed(out, value.real);
    else if (type == TELLTALE_REAL)
        tt_print_real(out, value.real);
    else if (type == TELLTALE_ID)
        tt_print_id(out, style, value.id);
    else
        tt_print_integer(out, value.integer);
}

/* The same for a record's column, whose value may be wide. */
static inline __attribute__((always_inline)) void
tt_print_column(struct tt_output *out, enum tt_style style, enum telltale_type type,
                const struct telltale_record *record, uint32_t column, int64_t origin)
{
    if (record->wide && tt_is_wide(tt_cell(record, column)))
        tt_print_wide(out, tt_cell(record, column), type == TELLTALE_DURATION ? 9 : 0);
    else
        tt_print_value(out, style, type, record->values[column], origin);
}

static inline void tt_print_whole(struct tt_output *out, enum tt_style style, tt_int128 value)
{
    if (value == TT_UNKNOWN)
        tt_print_unavailable(out, style);
    else
        tt_print_wide(out, value, 0);
}

#endif
