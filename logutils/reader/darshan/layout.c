/* From a layout's list of counters, and a version's differences, to the place of each value. */
#include "logutils/reader/darshan/layout.h"

#include "runtime/common/base/words.h"

void tt_darshan_place(struct tt_darshan_places *places, const struct tt_darshan_layout *layout,
                      uint32_t version)
{
    const struct tt_darshan_revision *revision = &layout->revisions[version];
    uint32_t word = revision->gap_after ? 0 : revision->gap_words;
    if (layout->stored_first && !tt_list_has(revision->absent, layout->stored_first))
        word++;
    places->gap = 0;
    for (uint32_t i = 0; i < layout->table.counter_count; i++) {
        const struct telltale_counter *counter = &layout->table.counters[i];
        const char *name = counter->name + strlen(layout->prefix);
        if (counter->type == TELLTALE_TEXT || tt_list_has(revision->absent, name)) {
            places->counters[i] = -1;
        } else if (tt_list_has(layout->stored_first, name)) {
            places->counters[i] = 0;
        } else {
            places->counters[i] = (int16_t)word;
            word += counter->length;
        }
        if (tt_list_has(revision->gap_after, name)) {
            places->gap = (int16_t)word;
            word += revision->gap_words;
        }
    }
    places->trailer = (int16_t)word;
    places->size = (int16_t)(word + layout->trailer);
}
