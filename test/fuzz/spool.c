/* Spool files, nodes' parts and pieces, as far as a digest. No log is written, since the input says
 * where. */
#include "runtime/common/merge/digest.h"
#include "runtime/common/recovery/part/folding.h"
#include "runtime/common/recovery/part/packing.h"
#include "runtime/common/recovery/part/released_part.h"
#include "test/fuzz/fuzz.h"

/* An image counts twice, for the merger to have work. */
static void pack_twice(struct tt_node_part *part, const uint8_t *data, size_t size)
{
    struct tt_packing packing = {.part = part, .first_is_due = true};
    struct tt_image image = {0};
    tt_put_bytes(&image.bytes, data, size);
    if (tt_pack(&packing, &image, NULL)) {
        image.whole = true;
        tt_pack(&packing, &image, NULL);
    }
    tt_packing_finish(&packing, NULL);
    tt_buffer_free(&image.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tt_node_part part = {0};
    if (!tt_part_load(&part, tt_input_of(data, size), NULL, NULL) &&
        !tt_released_part_load(&part, tt_input_of(data, size)))
        pack_twice(&part, data, size);

    struct tt_set *records = tt_set_create();
    struct tt_process process, folded = {0};
    for (size_t i = 0; i < part.count && tt_part_get(&part, i, &process, NULL); i++) {
        tt_set_append(records, process.records);
        if (!process.folded && tt_can_fold(&process))
            tt_fold(&folded, &process);
        tt_process_free(&process);
    }
    tt_set_destroy(tt_digest_create(records, (uint32_t)part.count));
    tt_set_destroy(records);
    tt_process_free(&folded);
    tt_part_free(&part);
    return 0;
}
