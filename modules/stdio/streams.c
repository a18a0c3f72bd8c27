/* Knows which file each stream stands for. */
#include <errno.h>

#include "modules/stdio/call.h"

int64_t tt_stream_position(FILE *stream)
{
    if (!telltale_system_calls_begin())
        return -1;
    int saved = errno;
    int64_t position = ftello(stream);
    errno = saved;
    telltale_system_calls_end();
    return position;
}

void tt_stream_opened(FILE *stream, const struct tt_file *file, int64_t position)
{
    if (stream)
        telltale_ignore_races(stream, sizeof *stream);
    struct tt_descriptor *holder =
        telltale_keeps_state() ? tt_descriptor_entry(tt_stream_descriptor(stream)) : NULL;
    if (!holder)
        return;
    struct tt_stream *entry = &holder->stream;
    (void)__atomic_load_n(&entry->stream, __ATOMIC_ACQUIRE); /* after the number's last fclose */
    entry->recorded = file != NULL;
    if (file)
        entry->file = *file;
    entry->state = NULL;
    entry->position = position > 0 ? position : 0;
    entry->scanned_to = NULL;
    __atomic_store_n(&entry->stream, stream, __ATOMIC_RELEASE);
}

void tt_stream_forget(FILE *stream)
{
    int descriptor = tt_stream_descriptor(stream);
    struct tt_descriptor *holder = tt_descriptor_at(descriptor);
    if (holder && telltale_keeps_state())
        __atomic_store_n(&holder->stream.stream, NULL, __ATOMIC_RELEASE);
    tt_descriptor_forget(descriptor);
}

/* A standard stream counts one open when it is first used, and its offsets from there. */
static void adopt_standard(struct telltale_thread *thread, FILE *stream, int number)
{
    static const char *const names[] = {"<STDIN>", "<STDOUT>", "<STDERR>"};
    static bool counted[3];
    struct tt_file file = {.name = telltale_intern_essential(names[number]), .mount = &tt_no_mount};
    struct tt_file_state *state = tt_file_state(&tt_stdio_files, thread, &file, -1);
    if (!state)
        return;
    struct tt_stdio_record *record = state->record;
    if (!__atomic_exchange_n(&counted[number], true, __ATOMIC_RELAXED))
        record->opens++;
    tt_stream_opened(stream, &file, record->bytes_read + record->bytes_written);
}

/* For a stream that was opened where no wrapper saw it. */
static void adopt(struct telltale_thread *thread, FILE *stream, int descriptor)
{
    FILE *const standard[] = {stdin, stdout, stderr};
    if (descriptor >= 0 && descriptor < 3 && stream == standard[descriptor]) {
        adopt_standard(thread, stream, descriptor);
        return;
    }
    struct tt_descriptor *beneath = tt_descriptor_recorded(&tt_stdio_module, descriptor);
    tt_descriptor_share_offset(descriptor);
    tt_stream_opened(stream, beneath ? &beneath->file : NULL,
                     beneath ? tt_stream_position(stream) : 0);
}

/* Of threads that meet it at once, a second would reset the position that the first has moved. */
static void adopt_once(struct telltale_thread *thread, FILE *stream, struct tt_stream *entry)
{
    tt_adoption_begin(&entry->adopting);
    if (__atomic_load_n(&entry->stream, __ATOMIC_ACQUIRE) != stream)
        adopt(thread, stream, tt_stream_descriptor(stream));
    tt_adoption_end(&entry->adopting);
}

bool tt_stdio_attach(struct tt_stdio_call *call, FILE *stream)
{
    int descriptor = tt_stream_descriptor(stream);
    struct tt_descriptor *holder = tt_descriptor_entry(descriptor);
    if (!holder)
        return false;
    struct tt_stream *entry = &holder->stream;
    if (__atomic_load_n(&entry->stream, __ATOMIC_ACQUIRE) != stream)
        adopt_once(call->core.thread, stream, entry);
    if (entry->stream != stream || !entry->recorded)
        return false;
    call->core.file = entry->file.name;
    call->stream = stream;
    call->entry = entry;
    call->state = tt_file_state(&tt_stdio_files, call->core.thread, &entry->file, descriptor);
    __atomic_store_n(&entry->state, (struct tt_file_state *)call->state, __ATOMIC_RELEASE);
    return call->state != NULL;
}

void tt_stdio_take_position(const struct tt_stdio_call *call)
{
    int64_t position = tt_stream_position(call->stream);
    if (position >= 0)
        TELLTALE_POKE(call->entry->position, position);
}

void tt_stdio_leave_timed(struct tt_stdio_call *call)
{
    struct tt_stdio_state *state = call->state;
    call->core.bytes_out = state->carried_out;
    state->carried_out = 0;
    if (state->carried_in > 0) { /* ungetc may have taken back what was already told */
        call->core.bytes_in = state->carried_in;
        state->carried_in = 0;
    }
    telltale_leave(&call->core);
}
