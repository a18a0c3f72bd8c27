#include "runtime/common/recovery/part/released_part.h"

#include <string.h>

#include "runtime/common/recovery/part/packing.h"

#define MAGIC "TTPIECE1"

bool tt_released_part_load(struct tt_node_part *part, struct tt_input input)
{
    if (tt_input_left(&input) < strlen(MAGIC) || memcmp(input.next, MAGIC, strlen(MAGIC)) != 0)
        return false;
    input.next += strlen(MAGIC);
    struct tt_packing packing = {.part = part, .first_is_due = true};
    bool sound = true;
    while (sound && tt_input_left(&input)) {
        struct tt_image image = {.whole = tt_get_varint(&input)};
        sound = tt_get_frame(&input, &image.bytes) && tt_pack(&packing, &image, NULL);
        tt_buffer_free(&image.bytes);
    }
    return tt_packing_finish(&packing, NULL) && sound;
}
