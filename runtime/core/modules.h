/* The modules and tables of this process, by the indexes that records and threads refer to. */
#ifndef TT_MODULES_H
#define TT_MODULES_H

#include <telltale/interpose.h>

/* Gives the module its `core_index` and `core_bit`. The core's own comes first. */
void tt_module_add(struct telltale_module *module);
size_t tt_module_count(void);
struct telltale_module *tt_module(size_t index);
/* The same if that module is recording, or NULL. */
const struct telltale_module *tt_module_if_recording(size_t index);

struct tt_registered_table {
    const struct telltale_table *table;
    int module;
    uint32_t width; /* values in a record */
    bool described; /* its schema is in the arena */
};

/* Its `table` is NULL at index 0, and after the last one. */
const struct tt_registered_table *tt_registered_table(uint32_t index);
/* Puts the tables' schemas in the arena, and from then on each new table's at once. */
void tt_describe_tables(void);

#endif
