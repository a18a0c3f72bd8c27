#include "runtime/core/modules.h"

#include "runtime/core/arena.h"
#include "runtime/core/budget.h"
#include "runtime/core/lock.h"

enum { MOST_TABLES = 256 };

static struct telltale_module *modules[TELLTALE_MOST_MODULES] TELLTALE_SET_AT_LOAD;
static size_t module_count;

static struct tt_registered_table tables[MOST_TABLES + 1] TELLTALE_SET_AT_LOAD;
static uint32_t table_count = 1;
static bool describing;

/* ---- Modules ---- */

void tt_module_add(struct telltale_module *module)
{
    module->core_index = (uint32_t)module_count;
    module->core_bit = 1U << module_count;
    modules[module_count++] = module;
}

size_t tt_module_count(void)
{
    return module_count;
}

struct telltale_module *tt_module(size_t index)
{
    return modules[index];
}

const struct telltale_module *tt_module_if_recording(size_t index)
{
    return TELLTALE_LOAD_RELAXED(*telltale_dispatch.recording) & 1U << index ? modules[index]
                                                                             : NULL;
}

/* ---- Tables ---- */

const struct tt_registered_table *tt_registered_table(uint32_t index)
{
    return &tables[index];
}

static void describe_table(uint32_t index)
{
    const struct telltale_module *module = modules[tables[index].module];
    struct tt_buffer stored = {.fixed = true};
    tt_schema_store(&stored, module->name, module->version, tables[index].table);
    struct tt_table_entry *entry = tt_arena_add(TT_RESERVE, sizeof *entry + stored.size, false);
    if (!entry)
        return;
    entry->entry.table = (uint16_t)index;
    entry->stored_size = (uint32_t)stored.size;
    stored = (struct tt_buffer){.data = entry->stored, .capacity = stored.size, .fixed = true};
    tt_schema_store(&stored, module->name, module->version, tables[index].table);
    tt_arena_finish(&entry->entry, TT_ENTRY_TABLE);
    tables[index].described = true;
}

void tt_describe_tables(void)
{
    describing = true;
    for (uint32_t i = 1; i < table_count; i++)
        if (!tables[i].described)
            describe_table(i);
}

bool telltale_add_table(struct telltale_module *module, struct telltale_table *table)
{
    uint64_t width = 0;
    for (uint32_t i = 0; i < table->counter_count; i++)
        width += table->counters[i].length ? table->counters[i].length : 1;
    tt_lock();
    if (!table->core_index && table_count < MOST_TABLES && width <= TT_MOST_COLUMNS) {
        tables[table_count] =
            (struct tt_registered_table){table, (int)module->core_index, (uint32_t)width, false};
        table->core_index = table_count++;
        if (describing)
            describe_table(table->core_index);
    }
    tt_unlock();
    return table->core_index;
}
