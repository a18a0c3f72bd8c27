/* Spool files and pieces, as far as a digest. No log is written, since the input says where. */
#include "logutils/format/digest.h"
#include "logutils/format/recovery/piece.h"
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tt_processes list = {0};
    struct tt_buffer input = {0};
    struct telltale_error error;
    tt_put_bytes(&input, data, size);
    /* An image counts twice, for the merger to have work. */
    if (!tt_piece_unpack(&input, &list, &error) &&
        tt_processes_add(&list, data, size, false, &error))
        tt_processes_add(&list, data, size, true, &error);
    tt_processes_settle(&list, (struct tt_command_end){0});

    struct tt_set *records = tt_set_create();
    for (size_t i = 0; i < list.count; i++)
        if (list.all[i].records)
            tt_set_append(records, list.all[i].records);
    tt_set_destroy(tt_digest_create(records, (uint32_t)list.count));
    tt_set_destroy(records);
    tt_processes_free(&list);
    tt_buffer_free(&input);
    return 0;
}
