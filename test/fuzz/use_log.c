/* What the tools do with a log. Whatever `convert` writes must be readable to its end. */
#include <unistd.h>

#include "logutils/commands/convert/darshan/writer.h"
#include "logutils/commands/convert/log_copy.h"
#include "logutils/reader/backend.h"
#include "test/fuzz/fuzz.h"

static void use_digest(struct telltale_log *log, const struct telltale_schema *table)
{
    const struct telltale_record *record;
    for (size_t i = 0; (record = telltale_log_digest(log, table, i)); i++) {
        touch(record->name);
        touch(record->host);
        telltale_record_role(record, TELLTALE_ROLE_TIME);
        for (int column = 0; column < (int)record->schema->column_count; column++) {
            struct telltale_spread spread;
            touch(telltale_record_text(record, column));
            telltale_record_number(record, column);
            telltale_record_integer(record, column);
            telltale_record_estimated(record, column);
            telltale_record_spread(record, column, &spread);
        }
    }
}

/* Returns whether the log is sound. */
static bool read_records(struct telltale_log *log, struct telltale_error *error)
{
    struct telltale_cursor *cursor = telltale_cursor_open(log, NULL);
    const struct telltale_record *record;
    bool sound = true;
    for (enum telltale_step step; (step = telltale_cursor_next(cursor, &record, error));) {
        sound &= step == TELLTALE_STEP_RECORD;
        touch(step == TELLTALE_STEP_RECORD ? record->name : error->message);
    }
    telltale_cursor_close(cursor);
    return sound;
}

static void check_output(int fd, bool written)
{
    if (!written) {
        close(fd);
        return;
    }
    struct telltale_error error = {0};
    struct telltale_log *log = tt_log_adopt(fd, &error);
    bool sound = log && read_records(log, &error);
    fputs(error.message, stderr);
    require(sound, "a converted log is sound");
    telltale_log_close(log);
}

static void say_nothing(const char *format, ...)
{
    (void)format;
}

void use_log(const uint8_t *data, size_t size)
{
    struct telltale_error error;
    struct telltale_log *log = tt_log_adopt(file_holding(data, size), &error);
    if (!log)
        return;
    const struct telltale_schema *table;
    for (size_t i = 0; (table = telltale_log_table(log, i)); i++)
        use_digest(log, table);
    if (read_records(log, &error)) {
        struct tt_key key;
        tt_key_set(&key, "key", 3);
        int ours = file_holding("", 0), theirs = file_holding("", 0);
        check_output(ours, tt_copy_log(log, ours, TT_CODEC_NONE, &key, &error));
        check_output(theirs, tt_darshan_write(log, theirs, TT_CODEC_NONE, say_nothing, &error));
    }
    telltale_log_close(log);
}
