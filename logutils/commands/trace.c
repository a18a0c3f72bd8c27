/* `telltale trace`: a log's events in Chrome's trace format. */
#include <limits.h>

#include "logutils/analysis/standard_layers.h"
#include "logutils/commands/common/save.h"
#include "logutils/util/command.h"
#include "logutils/util/escape.h"
#include "logutils/util/message.h"
#include "logutils/views/trace/trace.h"

enum column {
    START,
    END,
    LAYER,
    THREAD,
    CALLS,
    BYTES_OUT,
    BYTES_IN,
    PEER,
    FILE_NAME,
    LAYER_NAME,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    "TRACE_START",     "TRACE_END",      "TRACE_LAYER", "TRACE_THREAD", "TRACE_CALLS",
    "TRACE_BYTES_OUT", "TRACE_BYTES_IN", "TRACE_PEER",  "TRACE_FILE",   "TRACE_LAYER_NAME"};

struct export
{
    struct tt_reading reading;
    struct tt_output *out;
    struct tt_clocks clocks;
    int64_t origin; /* the start of the first process */
    int columns[COLUMNS];
    bool follows;
};

static bool is_time(int64_t time)
{
    return time > 0 && time < INT64_C(1) << 62;
}

static int64_t aligned(const struct export *export, const struct telltale_record *record,
                       int64_t time)
{
    return tt_clock_align(tt_clock_of(&export->clocks, record->host), time);
}

static void put_microseconds(struct tt_output *out, const char *key, int64_t nanoseconds)
{
    nanoseconds = nanoseconds > 0 ? nanoseconds : 0;
    tt_printf(out, ",\"%s\":%lld.%03d", key, (long long)(nanoseconds / 1000),
              (int)(nanoseconds % 1000));
}

/* Leaves the event's object open. */
static void begin_event(struct export *export, char phase, const char *name, int32_t rank)
{
    tt_printf(export->out, "%s{\"ph\":\"%c\",\"pid\":%d,\"name\":", export->follows ? ",\n" : "",
              phase, rank);
    tt_print_json(export->out, name);
    export->follows = true;
}

static bool put_process(const struct telltale_record *record, void *context)
{
    struct export *export = context;
    int64_t start = tt_integer(record, "PROCESS_START");
    if (is_time(start) && (!export->origin || aligned(export, record, start) < export->origin))
        export->origin = aligned(export, record, start);
    char name[320];
    snprintf(name, sizeof name, "rank %d on %s", record->rank, record->host ? record->host : "?");
    begin_event(export, 'M', "process_name", record->rank);
    tt_print(export->out, ",\"args\":{\"name\":");
    tt_print_json(export->out, name);
    tt_print(export->out, "}}");
    return true;
}

static bool put_loss(const struct telltale_record *record, void *context)
{
    struct export *export = context;
    int64_t since = tt_integer(record, "TRACE_FULL_SINCE");
    if (is_time(since)) {
        begin_event(export, 'i', "The trace is full", record->rank);
        put_microseconds(export->out, "ts", aligned(export, record, since) - export->origin);
        tt_printf(export->out, ",\"s\":\"p\",\"args\":{\"dropped\":%lld}}",
                  (long long)tt_integer(record, "TRACE_DROPPED"));
    }
    return true;
}

static void put_details(const struct export *export, const struct telltale_record *record)
{
    static const struct {
        const char *key;
        enum column column;
        int64_t usual;
    } details[] = {{"calls", CALLS, 1},
                   {"bytes_out", BYTES_OUT, 0},
                   {"bytes_in", BYTES_IN, 0},
                   {"peer", PEER, -1}};
    const char *comma = "", *file = telltale_record_text(record, export->columns[FILE_NAME]);
    tt_print(export->out, ",\"args\":{");
    for (size_t i = 0; i < sizeof details / sizeof *details; i++) {
        int64_t value = telltale_record_integer(record, export->columns[details[i].column]);
        if (value != details[i].usual && value != TELLTALE_UNAVAILABLE) {
            tt_printf(export->out, "%s\"%s\":%lld", comma, details[i].key, (long long)value);
            comma = ",";
        }
    }
    if (file) {
        tt_printf(export->out, "%s\"file\":", comma);
        tt_print_json(export->out, file);
    }
    tt_print(export->out, "}}");
}

static bool put_event(const struct telltale_record *record, void *context)
{
    struct export *export = context;
    int64_t start = telltale_record_integer(record, export->columns[START]);
    int64_t end = telltale_record_integer(record, export->columns[END]);
    const char *layer = telltale_record_text(record, export->columns[LAYER_NAME]);
    if (!layer)
        layer = tt_standard_trace_layer(telltale_record_integer(record, export->columns[LAYER]));
    if (!is_time(start) || !layer)
        return true;
    bool is_region = strcmp(layer, TT_REGION_LAYER) == 0;
    const char *own_part = is_region ? strrchr(record->name, ';') : NULL;
    begin_event(export, is_time(end) ? 'X' : 'B', own_part ? own_part + 1 : record->name,
                record->rank);
    tt_print(export->out, ",\"cat\":");
    tt_print_json(export->out, is_region ? "region" : layer);
    tt_printf(export->out, ",\"tid\":%lld",
              (long long)telltale_record_integer(record, export->columns[THREAD]));
    start = aligned(export, record, start);
    put_microseconds(export->out, "ts", start - export->origin);
    if (is_time(end))
        put_microseconds(export->out, "dur", aligned(export, record, end) - start);
    put_details(export, record);
    return !export->out->error;
}

static void walk(struct export *export, const char *module, const char *name, tt_visit *visit)
{
    const struct telltale_schema *table =
        telltale_log_find_table(export->reading.log, module, name);
    for (int i = 0; table && i < COLUMNS; i++)
        export->columns[i] = telltale_schema_column(table, column_names[i]);
    if (table)
        tt_reading_walk(&export->reading, table, visit, export);
}

static void write_trace(struct tt_output *out, void *context)
{
    struct export *export = context;
    export->out = out;
    tt_print(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    walk(export, "RUN", "processes", put_process);
    walk(export, "TRACE", "events", put_event);
    walk(export, "TRACE", "processes", put_loss);
    tt_printf(out,
              "\n],\"metadata\":{\"dropped_events\":%.0f,\"clock_error_seconds\":%.9f,"
              "\"unaligned_nodes\":%zu}}\n",
              tt_or_zero(tt_number(tt_trace_tally(export->reading.log), "TRACE_DROPPED")),
              export->clocks.error / 1e9, export->clocks.unaligned);
}

/* ---- The command ---- */

static const char *output;

static int save(struct export *export)
{
    const struct telltale_record *tally = tt_trace_tally(export->reading.log);
    if (!tally)
        return tt_complain("%s has no trace; record one with `telltale run --with trace`",
                           export->reading.path);
    char usual[PATH_MAX];
    tt_name_after_log(usual, export->reading.path, ".json");
    const char *path = output ? output : usual;

    export->clocks = tt_clocks_of(&export->reading);
    int status = tt_save(path, write_trace, export);
    if (status == TT_SUCCESS) {
        struct tt_output words = {0};
        tt_describe_trace(&words, tally, &export->clocks);
        tt_say("wrote %s: %.*s", strcmp(path, "-") ? path : "the trace", (int)words.size,
               words.data);
        tt_output_free(&words);
    }
    tt_clocks_free(&export->clocks);
    return status;
}

static int trace(int count, char **paths)
{
    (void)count;
    struct export export = {0};
    int status = tt_reading_open(&export.reading, paths[0]) ? save(&export) : TT_FAILURE;
    return tt_reading_close(&export.reading) == TT_SUCCESS ? status : TT_FAILURE;
}

static const struct tt_option options[] = {
    {"output", 'o', "FILE", "Write there, or with - to standard output; by default LOG.json here.",
     .text = &output},
    {0},
};

const struct tt_command tt_trace_command = {
    .name = "trace",
    .operands = "LOG",
    .summary = "Export a run's trace as Chrome trace JSON, which Perfetto opens.",
    .details = "The run must have been recorded with `telltale run --with trace`.\n",
    .options = options,
    .takes = TT_TAKES_ONE_LOG,
    .least_operands = 1,
    .most_operands = 1,
    .run = trace,
};
