#include "logutils/format/recovery/processes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "logutils/format/error.h"
#include "logutils/format/merge.h"
#include "logutils/format/run_tables.h"

static const char *header_text(const struct tt_process *process, const void *image, size_t size,
                               telltale_name name)
{
    const char *text = tt_set_text(process->records, tt_spool_text(image, size, name));
    return text ? text : "";
}

bool tt_processes_add(struct tt_processes *list, const void *image, size_t size, bool whole,
                      struct telltale_error *error)
{
    struct tt_process process = {.records = tt_spool_records(image, size, whole, error)};
    if (!process.records)
        return false;
    process.header = *(const struct tt_spool_header *)image;
    process.run = tt_run_record(process.records);
    process.process = tt_process_record(process.records);
    process.log_dir = header_text(&process, image, size, process.header.log_dir);
    process.log_file = header_text(&process, image, size, process.header.log_file);
    /* What the file says of its owner and launch is only its word. */
    tt_run_set_integer(process.run, "RUN_UID", geteuid());
    tt_run_set_text(process.records, process.run, "RUN_LAUNCH", process.header.launch);

    if (process.process)
        tt_put_bytes(&list->memory, &process, sizeof process);
    if (!process.process || list->memory.failed) {
        tt_set_destroy(process.records);
        return list->memory.failed ? tt_fail_memory(error)
                                   : tt_fail(error, TELLTALE_DAMAGED, "it has no process record");
    }
    list->all = (struct tt_process *)list->memory.data;
    list->count++;
    return true;
}

void tt_process_drop(struct tt_process *process)
{
    tt_set_destroy(process->records);
    process->records = NULL;
}

void tt_processes_free(struct tt_processes *list)
{
    for (size_t i = 0; i < list->count; i++)
        tt_process_drop(&list->all[i]);
    tt_buffer_free(&list->memory);
    *list = (struct tt_processes){0};
}

/* ---- Processes without MPI ---- */

static int64_t start_of(const struct tt_process *process)
{
    return process->records ? tt_run_integer(process->process, "PROCESS_START") : INT64_MAX;
}

static int compare_starts(const void *one, const void *other)
{
    return (start_of(one) > start_of(other)) - (start_of(one) < start_of(other));
}

static int compare_identities(const struct tt_spool_header *one,
                              const struct tt_spool_header *other)
{
    if (one->pid != other->pid)
        return one->pid < other->pid ? -1 : 1;
    if (one->process_start != other->process_start)
        return one->process_start < other->process_start ? -1 : 1;
    return strcmp(one->host, other->host);
}

static int compare_histories(const void *one, const void *other)
{
    int order = compare_identities(&((const struct tt_process *)one)->header,
                                   &((const struct tt_process *)other)->header);
    return order ? order : compare_starts(one, other);
}

static bool is_core_table(const struct tt_table *table)
{
    return strcmp(table->schema->public.module, TT_RUN_MODULE) == 0;
}

/* `later` is what `earlier` became by exec. */
static void continue_process(struct tt_process *later, struct tt_process *earlier)
{
    bool twice = start_of(earlier) == start_of(later);
    for (const struct tt_table *table = earlier->records->tables; table && !twice;
         table = table->next) {
        struct tt_table *into =
            is_core_table(table) ? NULL : tt_set_table(later->records, table->schema);
        for (size_t i = 0; into && i < table->count; i++) {
            struct telltale_record *record = table->records[i];
            if (record->schema->flags & TELLTALE_EVENTS)
                tt_table_copy(into, record);
            else
                tt_fold_across_exec(into, record);
        }
    }
    uint64_t start = (uint64_t)start_of(earlier),
             end = (uint64_t)tt_run_integer(later->run, "RUN_END");
    tt_run_set_integer(later->run, "RUN_START", (int64_t)start);
    tt_run_set_integer(later->process, "PROCESS_START", (int64_t)start);
    tt_run_set_integer(later->process, "PROCESS_F_TIME", (int64_t)(end - start));
    tt_process_drop(earlier);
}

static bool made_calls(const struct tt_process *process)
{
    for (const struct tt_table *table = process->records->tables; table; table = table->next)
        for (size_t i = 0; i < table->count; i++)
            if (telltale_record_role(table->records[i], TELLTALE_ROLE_CALLS) > 0)
                return true;
    return false;
}

static void set_ending(struct tt_process *process, int64_t ending, int64_t code)
{
    tt_run_set_integer(process->run, "RUN_ENDING", ending);
    tt_run_set_integer(process->run, "RUN_EXIT_CODE",
                       ending == TT_ENDING_EXITED ? code : TELLTALE_UNAVAILABLE);
    tt_run_set_integer(process->run, "RUN_UNFINISHED", ending == TT_ENDING_KILLED);
}

/* A process that left no ending was killed, or became a program that is not recorded here: a
 * launcher, a rank, a static one. In a tree of processes both are ordinary. */
static void settle_endings(struct tt_processes *list, struct tt_command_end end)
{
    bool first = true;
    for (struct tt_process *process = list->all; process < list->all + list->count; process++) {
        if (!process->records)
            continue;
        bool telling =
            first && end.ending == TT_ENDING_KILLED && process->header.flags & TT_SPOOL_FIRST;
        if (!process->header.ending && !made_calls(process) && !telling) {
            tt_process_drop(process);
            continue;
        }
        if (first && end.ending)
            set_ending(process, end.ending, end.code);
        else if (!first)
            set_ending(process, TELLTALE_UNAVAILABLE, 0);
        if (!process->header.ending && !telling)
            tt_run_set_integer(process->process, "PROCESS_ENDING", TELLTALE_UNAVAILABLE);
        first = false;
    }
}

/* A process that hangs leaves no sign of life, so all that is known of its end is that it is past.
 */
static void bound_ends(struct tt_processes *list)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (struct tt_process *process = list->all; process < list->all + list->count; process++)
        if (process->records && tt_run_integer(process->run, "RUN_UNFINISHED") > 0)
            tt_run_set_integer(process->run, "RUN_ENDED_BY",
                               now.tv_sec * INT64_C(1000000000) + now.tv_nsec);
}

void tt_processes_settle(struct tt_processes *list, struct tt_command_end end)
{
    if (!list->count)
        return;
    bool serial = list->all->header.flags & TT_SPOOL_SERIAL;
    if (serial) {
        qsort(list->all, list->count, sizeof *list->all, compare_histories);
        for (struct tt_process *later = list->all + 1; later < list->all + list->count; later++)
            if (compare_identities(&later[-1].header, &later->header) == 0)
                continue_process(later, later - 1);
    }
    qsort(list->all, list->count, sizeof *list->all, compare_starts);
    if (serial)
        settle_endings(list, end);
    bound_ends(list);
}
