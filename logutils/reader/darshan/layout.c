/* Computes the offset of each value in one version of a fixed-size record. */
#include "logutils/reader/darshan/layout.h"

#include "runtime/common/base/words.h"

void tt_darshan_compute_offsets(struct tt_darshan_offsets *offsets,
                                const struct tt_darshan_layout *layout, uint32_t version)
{
    const struct tt_darshan_revision *revision = &layout->revisions[version];
    uint32_t word = revision->gap_after ? 0 : revision->gap_words;
    if (layout->stored_first && !tt_list_has(revision->absent, layout->stored_first))
        word++;
    offsets->gap = 0;
    for (uint32_t i = 0; i < layout->table.counter_count; i++) {
        const struct telltale_counter *counter = &layout->table.counters[i];
        const char *name = counter->name + strlen(layout->prefix);
        if (counter->type == TELLTALE_TEXT || tt_list_has(revision->absent, name)) {
            offsets->counters[i] = -1;
        } else if (tt_list_has(layout->stored_first, name)) {
            offsets->counters[i] = 0;
        } else {
            offsets->counters[i] = (int16_t)word;
            word += counter->length;
        }
        if (tt_list_has(revision->gap_after, name)) {
            offsets->gap = (int16_t)word;
            word += revision->gap_words;
        }
    }
    offsets->trailer = (int16_t)word;
    offsets->size = (int16_t)(word + layout->trailer);
}
