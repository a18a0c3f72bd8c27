/* Numbers as a person would write them. */
#include "logutils/util/human.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct tt_human unknown = {"n/a"};

__attribute__((format(printf, 1, 2))) static struct tt_human words(const char *format, ...)
{
    struct tt_human human;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(human.text, sizeof human.text, format, arguments);
    va_end(arguments);
    return human;
}

static int decimals(double value)
{
    value = fabs(value);
    return value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

static struct tt_human scaled(double value, double step, const char *const *prefixes,
                              const char *unit)
{
    if (!isfinite(value))
        return unknown;
    const char *const *prefix = prefixes;
    for (; fabs(value) >= step - 0.5 && prefix[1]; prefix++)
        value /= step;
    const char *space = **prefix || *unit ? " " : "";
    if (prefix == prefixes || fabs(value) >= 1e4)
        return words("%.*g%s%s%s", fabs(value) < 999.5 ? 3 : 4, value, space, *prefix, unit);
    return words("%.*f%s%s%s", decimals(value), value, space, *prefix, unit);
}

static const char *const decimal[] = {"", "k", "M", "G", "T", "P", "E", "Z", "Y", NULL};
static const char *const binary[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", "Zi", "Yi", NULL};

struct tt_human tt_human_number(double value)
{
    return fabs(value) >= 999.5 && fabs(value) < 1e5 ? tt_human_whole(value)
                                                     : scaled(value, 1000, decimal, "");
}

struct tt_human tt_human_whole(double value)
{
    if (!(fabs(value) < 1e18))
        return scaled(value, 1000, decimal, "");
    struct tt_human digits = words("%.0f", fabs(value)), human = {"-"};
    char *next = human.text + (value <= -0.5);
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits.text[i];
    }
    return human;
}

struct tt_human tt_human_seconds(double seconds)
{
    static const char *const prefixes[] = {"n", "u", "m", "", NULL};
    double size = fabs(seconds), minutes = round(size / 60);
    if (!isfinite(seconds))
        return unknown;
    if (size == 0)
        return words("0 s");
    if (size < 999.5)
        return scaled(seconds * 1e9, 1000, prefixes, "s");
    if (minutes < 100)
        return words("%.1f min", seconds / 60);
    if (minutes < 6000)
        return words("%.0f h %02.0f min", copysign(floor(minutes / 60), seconds),
                     fmod(minutes, 60));
    return words("%s h", tt_human_whole(seconds / 3600).text);
}

struct tt_human tt_human_bytes(double bytes)
{
    return scaled(bytes, 1024, binary, "B");
}

struct tt_human tt_human_rate(double bytes)
{
    return scaled(bytes, 1024, binary, "B/s");
}

struct tt_human tt_human_flops(double per_second)
{
    return scaled(per_second, 1000, decimal, "FLOP/s");
}

struct tt_human tt_human_joules(double joules)
{
    return scaled(joules, 1000, decimal, "J");
}

struct tt_human tt_human_percent(double share)
{
    double percent = 100 * share;
    if (!isfinite(percent))
        return unknown;
    if (percent > 0 && percent < 0.05)
        return words("<0.1%%");
    return words("%.*f%%", percent == 0 || fabs(percent) >= 99.95 ? 0 : 1, percent);
}

struct tt_human tt_human_date(double since_1970)
{
    struct tm parts;
    struct tt_human human = unknown;
    if (since_1970 > 0 && since_1970 < 1e11 && localtime_r(&(time_t){(time_t)since_1970}, &parts))
        strftime(human.text, sizeof human.text, "%Y-%m-%d %H:%M:%S", &parts);
    return human;
}

tt_humanize *tt_human_for(enum telltale_unit unit)
{
    switch (unit) {
    case TELLTALE_UNIT_BYTES:
        return tt_human_bytes;
    case TELLTALE_UNIT_SECONDS:
        return tt_human_seconds;
    case TELLTALE_UNIT_RANK:
        return tt_human_whole;
    case TELLTALE_UNIT_JOULES:
        return tt_human_joules;
    case TELLTALE_UNIT_BYTES_PER_SECOND:
        return tt_human_rate;
    default:
        return tt_human_number;
    }
}

struct tt_short_name tt_shorten(const char *name, size_t most)
{
    struct tt_short_name shortened;
    size_t length = strlen(name);
    most = most < sizeof shortened.text ? most : sizeof shortened.text - 1;
    const char *tail = length > most ? name + length - (most - 3) : name;
    while (tail > name && (*tail & 0xc0) == 0x80)
        tail++;
    memcpy(stpcpy(shortened.text, tail > name ? "..." : ""), tail, strlen(tail) + 1);
    return shortened;
}
