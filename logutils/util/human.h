/* Numbers as a person would write them: three digits and a unit. NaN gives "n/a".
 *
 * The text is returned by value, so `tt_human_bytes(size).text` can be an argument of printf. */
#ifndef TT_HUMAN_H
#define TT_HUMAN_H

#include <stddef.h>

#include <telltale/counters.h>

struct tt_human {
    char text[40];
};

typedef struct tt_human tt_humanize(double value);

struct tt_human tt_human_number(double value);     /* 0.25, 17, 1.23 M */
struct tt_human tt_human_whole(double value);      /* 65,536 */
struct tt_human tt_human_seconds(double seconds);  /* 12.3 ms, 95.0 s, 2 h 05 min */
struct tt_human tt_human_bytes(double bytes);      /* 1.50 GiB */
struct tt_human tt_human_rate(double bytes);       /* 1.50 GiB/s */
struct tt_human tt_human_flops(double per_second); /* 2.10 GFLOP/s */
struct tt_human tt_human_joules(double joules);    /* 4.20 kJ */
struct tt_human tt_human_percent(double share);    /* 0.125 gives 12.5% */
struct tt_human tt_human_date(double since_1970);  /* in local time */
tt_humanize *tt_human_for(enum telltale_unit unit);

/* The end of a long path, in at most so many bytes. */
struct tt_short_name {
    char text[164];
};
struct tt_short_name tt_shorten(const char *name, size_t most);

/* Counts the characters of UTF-8 text. */
static inline size_t tt_letters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

static inline const char *tt_plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
