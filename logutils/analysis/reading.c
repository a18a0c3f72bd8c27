/* Opening and walking a log that the user named. */
#include "logutils/analysis/reading.h"

#include <string.h>

#include "logutils/reader/darshan/tables.h"
#include "logutils/util/message.h"
#include "runtime/common/base/bytes.h"
#include "runtime/common/format/run_tables.h"

bool tt_reading_open(struct tt_reading *reading, const char *path)
{
    struct telltale_error error;
    *reading = (struct tt_reading){.path = path, .log = telltale_log_open(path, &error)};
    if (!reading->log)
        tt_reading_report(reading, error.message);
    else if (telltale_log_info(reading->log)->damage)
        tt_reading_report(reading, telltale_log_info(reading->log)->damage);
    return reading->log;
}

void tt_reading_tell_skipped(const struct tt_reading *reading)
{
    const struct telltale_schema *notes =
        telltale_log_find_table(reading->log, TT_RUN_MODULE, tt_note_table.name);
    const struct telltale_record *note;
    for (size_t i = 0; (note = telltale_log_digest(reading->log, notes, i)); i++)
        if (strstr(note->name, TT_DARSHAN_SKIPPED))
            tt_say("%s: %s", reading->path, note->name);
}

int tt_reading_close(struct tt_reading *reading)
{
    if (reading->log)
        telltale_log_close(reading->log);
    reading->log = NULL;
    return reading->problems ? TT_FAILURE : TT_SUCCESS;
}

/* The walk of each table meets the same cut or damaged block again. */
void tt_reading_report(struct tt_reading *reading, const char *problem)
{
    uint64_t hash = tt_hash(TT_HASH_START, problem, strlen(problem));
    for (unsigned i = 0; i < reading->problems && i < TT_MOST_REPORTS; i++)
        if (reading->reported[i] == hash)
            return;
    if (reading->problems < TT_MOST_REPORTS) {
        reading->reported[reading->problems++] = hash;
        tt_say("%s: %s", reading->path, problem);
    } else if (reading->problems == TT_MOST_REPORTS) {
        reading->problems++;
        tt_say("%s: there are more problems", reading->path);
    }
}

void tt_reading_walk(struct tt_reading *reading, const struct telltale_schema *table,
                     tt_visit *visit, void *context)
{
    struct telltale_cursor *cursor = telltale_cursor_open(reading->log, table);
    if (!cursor) {
        tt_reading_report(reading, "out of memory");
        return;
    }
    const struct telltale_record *record;
    struct telltale_error error;
    enum telltale_step step;
    while ((step = telltale_cursor_next(cursor, &record, &error)) != TELLTALE_STEP_END) {
        if (step == TELLTALE_STEP_PROBLEM)
            tt_reading_report(reading, error.message);
        else if (!visit(record, context))
            break;
    }
    telltale_cursor_close(cursor);
}
