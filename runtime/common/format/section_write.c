#include "runtime/common/format/section.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/common/format/column.h"
#include "runtime/common/format/wide.h"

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
    uint32_t *varying; /* most columns are constant */
    size_t varying_count;
    int64_t *cells; /* of those that vary */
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

/* A text's cell holds its address. */
static inline void get_attributes(int64_t cells[TT_ATTRIBUTES],
                                  const struct telltale_record *record)
{
    cells[TT_ATTRIBUTE_KIND] = record->kind;
    cells[TT_ATTRIBUTE_RANK] = record->rank;
    cells[TT_ATTRIBUTE_PROCESSES] = record->processes;
    cells[TT_ATTRIBUTE_HOST] = (intptr_t)record->host;
    cells[TT_ATTRIBUTE_NAME] = (intptr_t)record->name;
    cells[TT_ATTRIBUTE_FOREIGN_ID] = (int64_t)record->foreign_id;
}

static size_t text_bytes(const struct telltale_record *record)
{
    const struct tt_schema *schema = tt_schema_of(record->schema);
    size_t bytes = strlen(record->name) + (record->host ? strlen(record->host) : 0);
    TT_EACH_LISTED (column, schema, TT_TEXT_COLUMNS)
        bytes += record->values[*column].text ? strlen(record->values[*column].text) : 0;
    return bytes;
}

/* Many columns vary only in merged records, so enough of those get a section of their own. */
static bool ends_merged_rows(struct telltale_record *const *records, size_t row)
{
    enum { ENOUGH = 64 };
    return row >= ENOUGH && records[row - ENOUGH]->rank < 0 && records[row - 1]->rank < 0 &&
           records[row]->rank >= 0;
}

static size_t rows_that_fit(const struct tt_table *table, size_t first, size_t width)
{
    size_t rows = 0, bytes = 0;
    while (first + rows < table->count && (rows + 1) * width <= TT_MOST_SECTION_VALUES &&
           bytes < TT_MOST_SECTION_TEXT / 8 && !ends_merged_rows(table->records + first, rows))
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

/* Sorts rows by name, with a counting sort. Ranks do much the same under one name, so a row then
 * predicts the next. */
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

/* ---- From rows to columns. Both passes go row by row, which is kinder to the cache. ---- */

/* In runs of a fixed length, which a compiler turns into vector instructions. */
static inline void note_differences(int64_t *restrict differences, const int64_t *one,
                                    const int64_t *other, size_t count)
{
    enum { RUN = 4 };
    size_t done = 0;
    for (; done + RUN <= count; done += RUN)
        for (size_t i = done; i < done + RUN; i++)
            differences[i] |= one[i] ^ other[i];
    for (; done < count; done++)
        differences[done] |= one[done] ^ other[done];
}

/* Gives every column the first row's value, and room for all rows if they differ. */
static bool lay_out_columns(struct section *section)
{
    int64_t *first = calloc(2 * section->width, sizeof *first), attributes[TT_ATTRIBUTES];
    if (!first)
        return false;
    int64_t *differences = first + section->width;
    size_t values = section->schema->column_count, varying = 0;
    get_attributes(first, section->rows[0]);
    memcpy(first + TT_ATTRIBUTES, section->rows[0]->values, values * sizeof *first);
    for (size_t row = 1; row < section->row_count; row++) {
        get_attributes(attributes, section->rows[row]);
        note_differences(differences, first, attributes, TT_ATTRIBUTES);
        note_differences(differences + TT_ATTRIBUTES, first + TT_ATTRIBUTES,
                         &section->rows[row]->values->integer, values);
    }
    for (size_t i = 0; i < section->width; i++)
        if (differences[i])
            section->varying[varying++] = (uint32_t)i;
    section->varying_count = varying;
    section->cells = malloc((varying * section->row_count + 1) * sizeof *section->cells);
    for (size_t i = 0; i < section->width; i++)
        section->columns[i].constant = first[i];
    for (size_t i = 0; section->cells && i < varying; i++)
        section->columns[section->varying[i]].values = section->cells + i * section->row_count;
    free(first);
    return section->cells;
}

static void fill_cells(const struct section *section)
{
    int64_t attributes[TT_ATTRIBUTES];
    size_t rows = section->row_count, varying = section->varying_count;
    for (size_t row = 0; row < rows; row++) {
        const union telltale_value *values = section->rows[row]->values;
        get_attributes(attributes, section->rows[row]);
        for (size_t i = 0; i < varying; i++) {
            size_t column = section->varying[i];
            section->cells[i * rows + row] = column < TT_ATTRIBUTES
                                                 ? attributes[column]
                                                 : values[column - TT_ATTRIBUTES].integer;
        }
    }
}

static void number_texts(struct section *section, struct tt_column *column)
{
    int64_t *cells = column->values ? column->values : &column->constant;
    for (size_t row = 0; row < (column->values ? section->row_count : 1); row++)
        cells[row] =
            text_number(&section->texts, (union telltale_value){.integer = cells[row]}.text);
}

static bool fill_columns(struct section *section)
{
    if (!lay_out_columns(section))
        return false;
    fill_cells(section);
    number_texts(section, &section->columns[TT_ATTRIBUTE_HOST]);
    number_texts(section, &section->columns[TT_ATTRIBUTE_NAME]);
    for (size_t i = 0; i < section->schema->column_count; i++) {
        const struct telltale_counter *counter = section->schema->columns[i].counter;
        struct tt_column *column = &section->columns[TT_ATTRIBUTES + i];
        column->likeness = 1U << 16 | counter->type << 8 | counter->unit;
        if (counter->type == TELLTALE_TEXT)
            number_texts(section, column);
    }
    return true;
}

/* ---- Wide values, which follow the columns. ---- */

static void put_wide_values(struct tt_buffer *out, const struct section *section)
{
    struct tt_buffer values = {0};
    size_t count = 0;
    for (size_t row = 0; row < section->row_count; row++) {
        const struct telltale_record *record = section->rows[row];
        for (uint32_t column = 0; record->wide && column < record->schema->column_count; column++) {
            if (!tt_is_wide(tt_cell(record, column)))
                continue;
            tt_put_varint(&values, row * record->schema->column_count + column);
            tt_put_varint(&values, record->wide[column].low);
            tt_put_varint(&values, (uint64_t)record->wide[column].high);
            count++;
        }
    }
    if (count) {
        tt_put_varint(out, count);
        tt_put_bytes(out, values.data, values.size);
    }
    out->failed |= values.failed;
    tt_buffer_free(&values);
}

/* ---- Sections ---- */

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
    put_wide_values(&body, section);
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
    TT_EACH_LISTED (column, table->schema, TT_TEXT_COLUMNS)
        text_columns++;
    section.texts = (struct texts){.capacity = text_columns * rows * 3 / 2 + 1, .latest = ""};
    section.texts.slots = calloc(section.texts.capacity, sizeof *section.texts.slots);
    section.columns = calloc(section.width, sizeof *section.columns);
    section.varying = malloc(section.width * sizeof *section.varying);
    section.rows = malloc(rows * sizeof(void *));

    struct telltale_record *const *records = table->records + first;
    bool by_name = !(schema->flags & TELLTALE_EVENTS) && in_order_of_rank(records, rows);
    bool ready = section.texts.slots && section.columns && section.varying && section.rows;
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
    free(section.varying);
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
