#include "logutils/format/section.h"

#include <stdlib.h>
#include <string.h>

#include "logutils/format/column.h"

/* A section's texts, numbered from 1 in the order in which they came. A set has one copy of each
 * text, so its address identifies it. */
struct texts {
    struct numbered {
        const char *text;
        int64_t number;
    } * slots;
    size_t capacity; /* more than the section's cells of text */
    int64_t count;
    const char *latest;
    struct tt_buffer stored;
};

struct section {
    const struct telltale_schema *schema;
    const struct telltale_record **rows;
    size_t row_count, width;
    struct texts texts;
    struct tt_column *columns;
    int64_t *cells;
};

static int64_t text_number(struct texts *texts, const char *text)
{
    if (!text)
        return 0;
    size_t at = (uintptr_t)text * 0x9e3779b97f4a7c15U >> 32;
    while (texts->slots[at % texts->capacity].text &&
           texts->slots[at % texts->capacity].text != text)
        at++;
    struct numbered *slot = &texts->slots[at % texts->capacity];
    if (!slot->text) {
        *slot = (struct numbered){text, ++texts->count};
        size_t common = 0;
        while (text[common] && text[common] == texts->latest[common])
            common++;
        tt_put_varint(&texts->stored, common);
        tt_put_text(&texts->stored, text + common);
        texts->latest = text;
    }
    return slot->number;
}

static bool is_text(const struct telltale_schema *schema, size_t value)
{
    return schema->columns[value].counter->type == TELLTALE_TEXT;
}

/* Texts count as their addresses. */
static int64_t cell(const struct telltale_record *record, size_t column)
{
    switch (column) {
    case TT_ATTRIBUTE_KIND:
        return record->kind;
    case TT_ATTRIBUTE_RANK:
        return record->rank;
    case TT_ATTRIBUTE_PROCESSES:
        return record->processes;
    case TT_ATTRIBUTE_HOST:
        return (intptr_t)record->host;
    case TT_ATTRIBUTE_NAME:
        return (intptr_t)record->name;
    case TT_ATTRIBUTE_FOREIGN_ID:
        return (int64_t)record->foreign_id;
    default:
        return record->values[column - TT_ATTRIBUTES].integer;
    }
}

static size_t text_bytes(const struct telltale_record *record)
{
    const struct tt_schema *schema = tt_schema_of(record->schema);
    size_t bytes = strlen(record->name) + (record->host ? strlen(record->host) : 0);
    TT_EACH_LISTED (column, schema, TT_TEXT_COLUMNS)
        bytes += record->values[*column].text ? strlen(record->values[*column].text) : 0;
    return bytes;
}

static size_t rows_that_fit(const struct tt_table *table, size_t first, size_t width)
{
    size_t rows = 0, bytes = 0;
    while (first + rows < table->count && (rows + 1) * width <= TT_MOST_SECTION_VALUES &&
           bytes < TT_MOST_SECTION_TEXT / 8)
        bytes += text_bytes(table->records[first + rows++]);
    return rows;
}

static bool in_order_of_rank(struct telltale_record *const *records, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (records[i - 1]->rank > records[i]->rank)
            return false;
    return records[0]->rank != records[count - 1]->rank;
}

/* Ranks do much the same under one name, so there a row predicts the next. A counting sort. */
static bool order_by_name(struct section *section, struct telltale_record *const *records)
{
    size_t *starts = calloc(section->row_count + 2, sizeof *starts);
    if (!starts)
        return false;
    for (size_t i = 0; i < section->row_count; i++)
        starts[text_number(&section->texts, records[i]->name) + 1]++;
    for (size_t i = 1; i <= section->row_count; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < section->row_count; i++)
        section->rows[starts[text_number(&section->texts, records[i]->name)]++] = records[i];
    free(starts);
    return true;
}

/* Most columns are constant, and finding those row by row is kinder to the cache. */
static void mark_varying(const struct section *section, int64_t *restrict differences)
{
    const struct telltale_record *first = section->rows[0];
    size_t values = section->schema->column_count;
    for (size_t row = 1; row < section->row_count; row++) {
        const struct telltale_record *record = section->rows[row];
        for (size_t column = 0; column < TT_ATTRIBUTES; column++)
            differences[column] |= cell(record, column) ^ cell(first, column);
        for (size_t i = 0; i < values; i++)
            differences[TT_ATTRIBUTES + i] |= record->values[i].integer ^ first->values[i].integer;
    }
}

static void fill_column(struct section *section, size_t index, int64_t *space)
{
    struct tt_column *column = &section->columns[index];
    bool text = index == TT_ATTRIBUTE_HOST || index == TT_ATTRIBUTE_NAME;
    if (index >= TT_ATTRIBUTES) {
        const struct telltale_counter *counter =
            section->schema->columns[index - TT_ATTRIBUTES].counter;
        text = is_text(section->schema, index - TT_ATTRIBUTES);
        column->likeness = 1U << 16 | counter->type << 8 | counter->unit;
    }
    column->values = space;
    int64_t *values = space ? space : &column->constant;
    for (size_t row = 0; row < (space ? section->row_count : 1); row++) {
        union telltale_value value = {.integer = cell(section->rows[row], index)};
        values[row] = text ? text_number(&section->texts, value.text) : value.integer;
    }
}

static bool fill_columns(struct section *section)
{
    int64_t *differences = calloc(section->width, sizeof *differences);
    if (!differences)
        return false;
    mark_varying(section, differences);
    size_t varying = 1;
    for (size_t i = 0; i < section->width; i++)
        varying += differences[i] != 0;
    int64_t *space = section->cells = malloc(varying * section->row_count * sizeof *space);
    for (size_t i = 0; section->cells && i < section->width; i++) {
        fill_column(section, i, differences[i] ? space : NULL);
        space += differences[i] ? section->row_count : 0;
    }
    free(differences);
    return section->cells;
}

static void put_section(struct tt_buffer *out, enum tt_section_kind kind, const void *bytes,
                        size_t size)
{
    tt_put_varint(out, kind);
    tt_put_varint(out, size);
    tt_put_bytes(out, bytes, size);
}

static void put_records(struct tt_buffer *out, const struct section *section, unsigned flags)
{
    struct tt_buffer body = {0};
    uint8_t key[8];
    tt_store(key, sizeof key, tt_schema_of(section->schema)->key);
    tt_put_bytes(&body, key, sizeof key);
    tt_put_varint(&body, flags);
    tt_put_varint(&body, section->row_count);
    tt_put_varint(&body, (uint64_t)section->texts.count);
    tt_put_bytes(&body, section->texts.stored.data, section->texts.stored.size);
    for (size_t i = 0; i < section->width; i++)
        tt_put_column(&body, section->columns, i, section->row_count);
    put_section(out, TT_SECTION_RECORDS, body.data, body.size);
    out->failed |= body.failed || section->texts.stored.failed;
    tt_buffer_free(&body);
}

size_t tt_put_records_section(struct tt_buffer *out, const struct tt_table *table, size_t first)
{
    const struct telltale_schema *schema = &table->schema->public;
    struct section section = {.schema = schema, .width = TT_ATTRIBUTES + schema->column_count};
    size_t rows = section.row_count = rows_that_fit(table, first, section.width), text_columns = 2;
    if (!rows)
        return 0;
    for (size_t i = 0; i < schema->column_count; i++)
        text_columns += is_text(schema, i);
    section.texts = (struct texts){.capacity = text_columns * rows * 3 / 2 + 1, .latest = ""};
    section.texts.slots = calloc(section.texts.capacity, sizeof *section.texts.slots);
    section.columns = calloc(section.width, sizeof *section.columns);
    section.rows = malloc(rows * sizeof(void *));

    struct telltale_record *const *records = table->records + first;
    bool by_name = !(schema->flags & TELLTALE_EVENTS) && in_order_of_rank(records, rows);
    bool ready = section.texts.slots && section.columns && section.rows;
    if (ready && by_name)
        ready = order_by_name(&section, records);
    else if (ready)
        memcpy(section.rows, records, rows * sizeof(void *));
    if (ready && fill_columns(&section))
        put_records(out, &section,
                    (table->schema->base ? TT_SECTION_DIGEST : 0) |
                        (by_name ? TT_SECTION_BY_NAME : 0));
    else
        out->failed = true;

    tt_buffer_free(&section.texts.stored);
    free(section.texts.slots);
    free(section.columns);
    free(section.cells);
    free(section.rows);
    return rows;
}

bool tt_table_states_schema(const struct tt_table *table)
{
    const struct tt_table *first = table->set->tables;
    while (first->schema->key != table->schema->key)
        first = first->next;
    return first == table;
}

void tt_put_schema_section(struct tt_buffer *out, const struct tt_schema *schema)
{
    put_section(out, TT_SECTION_SCHEMA, schema->stored, schema->stored_size);
}

void tt_put_set(struct tt_buffer *out, const struct tt_set *set)
{
    out->failed |= !set || set->failed;
    for (const struct tt_table *table = set ? set->tables : NULL; table; table = table->next)
        if (tt_table_states_schema(table))
            tt_put_schema_section(out, table->schema);
    for (const struct tt_table *table = set ? set->tables : NULL; table; table = table->next)
        for (size_t done = 0; done < table->count;)
            done += tt_put_records_section(out, table, done);
}
