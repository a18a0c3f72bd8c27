/* The words for the enumerations of counters.h and log.h. */
#include "logutils/util/vocabulary.h"

#include "runtime/common/base/bytes.h"

#define WORD(words, number) ((size_t)(number) < TT_COUNT(words) ? (words)[number] : "unknown")

const char *tt_type_word(enum telltale_type type)
{
    static const char *const words[] = {"integer", "real", "duration", "timestamp", "text", "id"};
    return WORD(words, type);
}

const char *tt_unit_word(enum telltale_unit unit)
{
    static const char *const words[] = {"",     "count",  "bytes",  "seconds",
                                        "rank", "joules", "bytes/s"};
    return WORD(words, unit);
}

const char *tt_merge_word(enum telltale_merge merge)
{
    static const char *const words[] = {"sum",   "min",       "max", "min-nonzero",
                                        "first", "companion", "top", "variance",
                                        "bins",  "ranks",     "or"};
    return WORD(words, merge);
}

const char *tt_scope_word(enum telltale_scope scope)
{
    static const char *const words[] = {"process", "node", "run"};
    return WORD(words, scope);
}

const char *tt_kind_word(enum telltale_record_kind kind)
{
    static const char *const words[] = {"plain", "overflow", "total", "name", "group", "host"};
    return WORD(words, kind);
}
