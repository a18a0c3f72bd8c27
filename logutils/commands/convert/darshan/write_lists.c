/* Writing LUSTRE and DXT, whose stored records are lists that the reader has taken apart. */
#include <stdlib.h>

#include "logutils/commands/convert/darshan/module_writer.h"
#include "logutils/reader/darshan/dxt.h"
#include "logutils/reader/darshan/lustre.h"
#include "logutils/reader/darshan/tables.h"
#include "runtime/common/base/words.h"

/* ---- LUSTRE ---- */

struct layout {
    size_t next_target; /* index of the word for the next storage target */
};

static bool accepts_lustre(const struct telltale_schema *table)
{
    return tt_darshan_has_shape(table, table->module, &tt_darshan_lustre_table);
}

static int64_t pattern_number(const char *text)
{
    for (int64_t number = 0; text && number < TT_LUSTRE_PATTERNS; number++)
        if (tt_lustre_patterns[number] && strcmp(tt_lustre_patterns[number], text) == 0)
            return number;
    return -1;
}

static int64_t flag_bits(const char *text)
{
    int64_t bits = text ? 0 : -1;
    for (struct tt_word flag; tt_next_word(&text, &flag);) {
        const char *names = TT_LUSTRE_FLAG_NAMES;
        struct tt_word name;
        for (int bit = 0; tt_next_word(&names, &name); bit++)
            if (name.length == flag.length && memcmp(name.start, flag.start, flag.length) == 0)
                bits |= 1 << bit;
    }
    return bits;
}

static size_t plausible(union telltale_value count)
{
    return count.id <= TT_DARSHAN_MAX_RECORD / TT_DARSHAN_WORD ? count.id : 0;
}

static void put_component(struct tt_darshan_writer *writer, const struct telltale_record *record)
{
    enum { COMPONENTS, STRIPES, FIRST_COMPONENT };
    const struct tt_darshan_lustre_values *file = (const void *)record->values;
    struct layout *layout = writer->state;
    size_t components = plausible(file->components), index = plausible(file->component);
    if (index <= 1 || !writer->record) {
        size_t stripes = components ? plausible(file->stripes) : 0;
        layout->next_target = FIRST_COMPONENT + components * TT_LUSTRE_WORDS;
        tt_darshan_start_record(writer, telltale_record_id(record), record->rank, record->name,
                                layout->next_target + stripes);
        tt_darshan_set_integer(writer, COMPONENTS, file->components.integer);
        tt_darshan_set_integer(writer, STRIPES, file->stripes.integer);
    }
    if (index == 0)
        return;
    const int64_t numbers[TT_LUSTRE_POOL] = {
        file->stripe_size.integer,   file->stripe_count.integer, pattern_number(file->pattern.text),
        flag_bits(file->flags.text), file->start.integer,        file->end.integer,
        file->mirror.integer};
    size_t word = FIRST_COMPONENT + (index - 1) * TT_LUSTRE_WORDS;
    for (size_t i = 0; i < TT_COUNT(numbers); i++)
        tt_darshan_set_integer(writer, word + i, numbers[i]);
    tt_darshan_set_text(writer, word + TT_LUSTRE_POOL, file->pool.text, TT_LUSTRE_POOL_SIZE);
    const char *targets = file->targets.text;
    for (struct tt_word target; tt_next_word(&targets, &target);)
        tt_darshan_set_integer(writer, layout->next_target++, strtoll(target.start, NULL, 10));
}

const struct tt_darshan_module_writer tt_lustre_module_writer = {
    .family = &tt_darshan_lustre,
    .table = "components",
    .accepts = accepts_lustre,
    .state_size = sizeof(struct layout),
    .put = put_component,
};

/* ---- DXT ---- */

struct trace {
    uint64_t id;
    int32_t rank;
    int64_t writes, reads;
    bool had_threads;
};

static bool accepts_dxt(const struct telltale_schema *table)
{
    return tt_darshan_has_shape(table, table->module, &tt_darshan_dxt_table);
}

static void put_segment(struct tt_darshan_writer *writer, const struct telltale_record *record)
{
    const struct tt_darshan_dxt_values *segment = (const void *)record->values;
    struct trace *trace = writer->state;
    uint64_t id = telltale_record_id(record);
    if (!writer->record || id != trace->id || record->rank != trace->rank ||
        (segment->is_write.integer && trace->reads)) {
        *trace = (struct trace){id, record->rank, .had_threads = trace->had_threads};
        tt_darshan_start_record(writer, id, record->rank, record->name, TT_DXT_WORDS);
        tt_darshan_set_text(writer, TT_DXT_HOST, record->host, TT_DXT_HOST_SIZE);
    }
    size_t word = TT_DXT_WORDS + (size_t)(trace->writes + trace->reads) * TT_DXT_THREAD;
    tt_buffer_extend(&writer->raw, (size_t)TT_DXT_THREAD * TT_DARSHAN_WORD);
    int first = (int)(&segment->offset - record->values);
    for (int i = TT_DXT_OFFSET; i < TT_DXT_THREAD; i++)
        tt_darshan_set_column(writer, word + (size_t)i,
                              writer->table->columns[first + i].counter->type, record, first + i);
    if (segment->is_write.integer)
        tt_darshan_set_integer(writer, TT_DXT_WRITES, ++trace->writes);
    else
        tt_darshan_set_integer(writer, TT_DXT_READS, ++trace->reads);
    trace->had_threads |= segment->thread.integer != TELLTALE_UNAVAILABLE;
}

static void end_dxt(struct tt_darshan_writer *writer)
{
    if (writer->first_pass && ((const struct trace *)writer->state)->had_threads)
        writer->notify("left out: the thread ids of %s", writer->module->name);
}

const struct tt_darshan_module_writer tt_dxt_module_writer = {
    .family = &tt_darshan_dxt,
    .table = "segments",
    .accepts = accepts_dxt,
    .versions_back = 1, /* the newest, with thread ids, is too new for the tools that sites have */
    .state_size = sizeof(struct trace),
    .put = put_segment,
    .end = end_dxt,
};
