#include "runtime/common/format/section.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/common/base/error.h"
#include "runtime/common/format/column.h"
#include "runtime/common/format/wide.h"

/* Where the records of some sections go. */
struct reading {
    struct tt_set *set;
    const struct tt_set *known;
    size_t most_memory;
    tt_record_visitor *visit; /* or NULL */
    void *context;
    struct telltale_error *error;
};

struct section {
    const struct reading *reading;
    struct tt_input input;
    struct tt_table *table;
    size_t row_count, width;
    const char **texts; /* the first stands for none */
    size_t text_count;
    struct tt_column *columns;
    int64_t *cells;
    struct varying { /* a counter whose values are not constant */
        size_t column;
        const int64_t *values;
    } * varying, *varying_end;
    struct telltale_record *previous;
    size_t wide_left; /* wide values that have not been read */
};

static void get_texts(struct section *section)
{
    struct tt_buffer text = {0};
    size_t total = 0;
    for (size_t i = 1; i <= section->text_count && !section->input.failed; i++) {
        text.size = tt_get_bounded(&section->input, text.size ? text.size - 1 : 0);
        tt_put_text(&text, tt_get_text(&section->input));
        total += text.size - 1;
        section->input.failed |= total > TT_MOST_SECTION_TEXT;
        if (text.failed) {
            section->table->set->failed = true;
            break;
        }
        section->texts[i] = tt_set_text(section->table->set, (const char *)text.data);
    }
    tt_buffer_free(&text);
}

static int64_t cell(const struct section *section, size_t column, size_t row)
{
    const int64_t *values = section->columns[column].values;
    return values ? values[row] : section->columns[column].constant;
}

static int64_t bounded_cell(struct section *section, size_t column, size_t row, int64_t least,
                            int64_t greatest)
{
    int64_t value = cell(section, column, row);
    if (value >= least && value <= greatest)
        return value;
    section->input.failed = true;
    return least;
}

static const char *text_cell(struct section *section, size_t column, size_t row)
{
    return section->texts[bounded_cell(section, column, row, 0, (int64_t)section->text_count)];
}

/* Reads those wide values that are of this row. They are stored in order of row. */
static void get_wide_values(struct section *section, struct telltale_record *record, size_t row)
{
    const struct telltale_schema *schema = record->schema;
    if (record->wide) /* a visitor's one record still has those of the row before */
        memset(record->wide, 0, schema->column_count * sizeof *record->wide);
    for (; section->wide_left && !section->input.failed; section->wide_left--) {
        struct tt_input rest = section->input;
        uint64_t position = tt_get_varint(&rest);
        if (position / schema->column_count != row && !rest.failed)
            return;
        uint32_t column = (uint32_t)(position % schema->column_count);
        struct telltale_wide halves = {.low = tt_get_varint(&rest)};
        halves.high = (int64_t)tt_get_varint(&rest);
        rest.failed |= !tt_may_be_wide(schema->columns[column].counter->type) ||
                       tt_cell(record, column) != TT_UNKNOWN || !tt_is_wide(tt_from_halves(halves));
        section->input = rest;
        if (!rest.failed)
            tt_set_cell(section->table->set, record, column, tt_from_halves(halves));
    }
}

static void get_row(struct section *section, size_t row)
{
    const struct reading *reading = section->reading;
    struct telltale_record *record =
        reading->visit && row ? section->previous : tt_table_add(section->table, NULL);
    const char *name = text_cell(section, TT_ATTRIBUTE_NAME, row);
    if (!record || !name) {
        section->input.failed = true;
        return;
    }
    record->name = name;
    record->kind =
        (enum telltale_record_kind)bounded_cell(section, TT_ATTRIBUTE_KIND, row, 0, UINT8_MAX);
    record->rank = (int32_t)bounded_cell(section, TT_ATTRIBUTE_RANK, row, -1, INT32_MAX);
    record->processes = (uint32_t)bounded_cell(section, TT_ATTRIBUTE_PROCESSES, row, 0, UINT32_MAX);
    record->host = text_cell(section, TT_ATTRIBUTE_HOST, row);
    record->foreign_id = (uint64_t)cell(section, TT_ATTRIBUTE_FOREIGN_ID, row);
    /* Most columns are constant, so a row starts as a copy of the one before. */
    const struct tt_schema *schema = section->table->schema;
    union telltale_value *values = record->values;
    if (row && record != section->previous)
        memcpy(values, section->previous->values, schema->public.column_count * sizeof *values);
    for (size_t i = 0; !row && i < schema->public.column_count; i++)
        values[i].integer = section->columns[TT_ATTRIBUTES + i].constant;
    for (const struct varying *each = section->varying; each < section->varying_end; each++)
        values[each->column].integer = each->values[row];
    TT_EACH_LISTED (column, schema, TT_TEXT_COLUMNS)
        values[*column].text = text_cell(section, TT_ATTRIBUTES + *column, row);
    get_wide_values(section, record, row);
    section->previous = record;
    if (reading->visit && !section->input.failed)
        reading->visit(record, reading->context);
}

static void get_rows(struct section *section)
{
    section->texts = calloc(section->text_count + 1, sizeof *section->texts);
    section->columns = malloc(section->width * sizeof *section->columns);
    section->varying = section->varying_end = malloc(section->width * sizeof *section->varying);
    int64_t *space = section->cells =
        malloc((section->width * section->row_count + 1) * sizeof *space);
    struct tt_set *set = section->table->set;
    if (section->texts && section->columns && section->varying && section->cells)
        get_texts(section);
    else
        set->failed = true;
    for (size_t i = 0; i < section->width && !section->input.failed && !set->failed; i++) {
        tt_get_column(&section->input, section->columns, i, section->row_count, space);
        space += section->columns[i].values ? section->row_count : 0;
        if (section->columns[i].values && i >= TT_ATTRIBUTES)
            *section->varying_end++ =
                (struct varying){i - TT_ATTRIBUTES, section->columns[i].values};
    }
    section->wide_left = tt_input_left(&section->input) ? tt_get_varint(&section->input) : 0;
    for (size_t row = 0; row < section->row_count && !section->input.failed && !set->failed; row++)
        get_row(section, row);
    section->input.failed |= section->wide_left > 0;
    free(section->texts);
    free(section->columns);
    free(section->varying);
    free(section->cells);
}

static bool get_records(struct tt_input input, const struct reading *reading)
{
    struct tt_set *set = reading->set;
    struct telltale_error *error = reading->error;
    uint64_t key = tt_input_left(&input) >= 8 ? tt_load(input.next, 8) : 0;
    const struct tt_table *described = tt_set_find(set, key, false);
    described = described ? described : tt_set_find(reading->known, key, false);
    if (!key || !described)
        return tt_fail(error, TELLTALE_DAMAGED, "records of a table that is not described");
    input.next += 8;
    uint64_t flags = tt_get_varint(&input);
    struct tt_schema *schema = described->schema;
    struct section section = {
        .reading = reading,
        .table = tt_set_table(set, flags & TT_SECTION_DIGEST ? tt_schema_digest(schema) : schema)};
    if (!section.table)
        return tt_fail_memory(error);
    section.width = TT_ATTRIBUTES + section.table->schema->public.column_count;
    section.row_count = tt_get_bounded(&input, TT_MOST_SECTION_VALUES / section.width);
    section.text_count = tt_get_bounded(&input, section.row_count * section.width);
    section.input = input;
    get_rows(&section);
    if (reading->visit)
        section.table->count = 0;
    if (set->failed)
        return tt_fail_memory(error);
    if (section.input.failed)
        return tt_fail(error, TELLTALE_DAMAGED, "malformed records of %s %s", schema->public.module,
                       schema->public.name);
    if (flags & TT_SECTION_BY_NAME)
        tt_table_sort_by_rank(section.table);
    return true;
}

static bool has_room_for(const struct tt_set *set, const struct tt_schema *schema)
{
    size_t tables = 1, columns = schema->public.column_count;
    for (const struct tt_table *table = set->tables; table; table = table->next) {
        tables += !table->schema->base;
        columns += table->schema->base ? 0 : table->schema->public.column_count;
    }
    return tables <= TT_MOST_TABLES && columns <= TT_MOST_SET_COLUMNS;
}

struct tt_table *tt_get_schema(struct tt_input input, struct tt_set *set,
                               const struct tt_set *known, struct telltale_error *error)
{
    /* Ranks mostly send each other schemas that both have. */
    size_t size = tt_input_left(&input);
    struct tt_schema *schema = tt_set_hold_schema(known, input.next, size);
    schema = schema ? schema : tt_schema_parse(input.next, size, error);
    if (!schema)
        return NULL;
    bool room = has_room_for(set, schema);
    struct tt_table *table = room ? tt_set_table(set, schema) : NULL;
    tt_schema_release(schema);
    if (!room)
        tt_fail(error, TELLTALE_DAMAGED, "more than %d tables or %d counters", TT_MOST_TABLES,
                TT_MOST_SET_COLUMNS);
    else if (!table)
        tt_fail_memory(error);
    return table;
}

static bool get_sections(struct tt_input input, const struct reading *reading)
{
    struct telltale_error *error = reading->error;
    if (!reading->set)
        return tt_fail_memory(error);
    while (tt_input_left(&input)) {
        uint64_t kind = tt_get_varint(&input);
        struct tt_input section = tt_get_part(&input);
        if (input.failed)
            return tt_fail(error, TELLTALE_DAMAGED, "a section runs past its block");
        if (kind == TT_SECTION_SCHEMA &&
            !tt_get_schema(section, reading->set, reading->known, error))
            return false;
        if (kind == TT_SECTION_RECORDS && !get_records(section, reading))
            return false;
        if (reading->set->memory > reading->most_memory)
            return tt_fail(error, TELLTALE_DAMAGED, "it expands past the limit of %zu MiB",
                           reading->most_memory >> 20);
    }
    return true;
}

bool tt_get_sections(struct tt_input input, struct tt_set *set, const struct tt_set *known,
                     size_t most_memory, struct telltale_error *error)
{
    return get_sections(input, &(struct reading){set, known, most_memory, .error = error});
}

bool tt_visit_sections(struct tt_input input, struct tt_set *set, const struct tt_set *known,
                       tt_record_visitor *visit, void *context)
{
    return get_sections(input, &(struct reading){set, known, SIZE_MAX, visit, context, NULL});
}
