#include "runtime/common/format/column.h"

#include <telltale/counters.h>

enum mode { CONSTANT, BYTE_PLANES, PLAIN, FROM_PREVIOUS_ROW, FROM_COLUMN /* plus its index */ };

/* Zero and unavailable have codes of their own, so that sparse columns disturb no prediction. */
enum code { CODE_ZERO, CODE_UNAVAILABLE, CODE_DIFFERENCE /* plus its zigzag form */ };

enum { SAMPLED_ROWS = 64, MOST_CANDIDATES = 24, LONGEST_VARINT = 10 };

struct predictor {
    size_t mode;
    const int64_t *column;
    int64_t previous;
};

static uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

static struct predictor predictor_of(const struct tt_column *columns, size_t mode)
{
    return (struct predictor){mode, mode >= FROM_COLUMN ? columns[mode - FROM_COLUMN].values : NULL,
                              0};
}

static uint64_t predict(const struct predictor *predictor, size_t row)
{
    int64_t guess = predictor->column ? predictor->column[row] : predictor->previous;
    return predictor->mode == PLAIN || guess == TELLTALE_UNAVAILABLE ? 0 : (uint64_t)guess;
}

/* Returns false for the two differences that have no code. */
static inline bool encode(struct predictor *predictor, size_t row, int64_t value, uint64_t *code)
{
    if (value == 0 || value == TELLTALE_UNAVAILABLE) {
        *code = value ? CODE_UNAVAILABLE : CODE_ZERO;
        return true;
    }
    *code = zigzag((uint64_t)value - predict(predictor, row)) + CODE_DIFFERENCE;
    predictor->previous = value;
    return *code >= CODE_DIFFERENCE;
}

/* A guess at the compressed size, from runs of rows all over the column. It stops at `enough`. */
static inline uint64_t sampled_bits(struct predictor predictor, const int64_t *values, size_t rows,
                                    uint64_t enough)
{
    enum { RUN = 8 };
    uint64_t bits = 0, code, last = 0;
    size_t stride = rows > SAMPLED_ROWS ? rows / (SAMPLED_ROWS / RUN) : RUN;
    for (size_t start = 0; start < rows && bits < enough; start += stride) {
        if (stride > RUN)
            encode(&predictor, start, values[start], &last);
        for (size_t row = start + (stride > RUN); row < start + RUN && row < rows; row++) {
            if (predictor.mode == BYTE_PLANES) {
                bits += values[row] && values[row] != TELLTALE_UNAVAILABLE ? 56 : 3;
            } else {
                encode(&predictor, row, values[row], &code);
                bits += code == last ? 1 : (uint64_t)(66 - __builtin_clzll(code | 1));
                last = code;
            }
        }
    }
    return bits;
}

static size_t choose_mode(const struct tt_column *columns, size_t index, size_t rows)
{
    size_t modes[MOST_CANDIDATES] = {PLAIN, FROM_PREVIOUS_ROW, BYTE_PLANES}, count = 3, best = 0;
    for (size_t other = index; other-- > 0 && count < MOST_CANDIDATES;)
        if (columns[other].values && columns[other].likeness == columns[index].likeness)
            modes[count++] = FROM_COLUMN + other;
    uint64_t fewest = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits =
            sampled_bits(predictor_of(columns, modes[i]), columns[index].values, rows, fewest);
        if (bits < fewest) {
            fewest = bits;
            best = modes[i];
        }
    }
    return best;
}

static bool put_differences(struct tt_buffer *out, struct predictor predictor,
                            const int64_t *values, size_t rows)
{
    size_t start = out->size;
    uint8_t *next = tt_buffer_extend(out, (rows + 1) * LONGEST_VARINT);
    if (!next)
        return true;
    next = tt_store_varint(next, predictor.mode);
    for (size_t row = 0; row < rows; row++) {
        uint64_t code;
        if (!encode(&predictor, row, values[row], &code)) {
            out->size = start;
            return false;
        }
        next = tt_store_varint(next, code);
    }
    out->size = (size_t)(next - out->data);
    return true;
}

void tt_put_column(struct tt_buffer *out, const struct tt_column *columns, size_t index,
                   size_t rows)
{
    const int64_t *values = columns[index].values;
    if (!values) {
        tt_put_varint(out, CONSTANT);
        tt_put_varint(out, zigzag((uint64_t)columns[index].constant));
        return;
    }
    size_t mode = choose_mode(columns, index, rows);
    if (mode != BYTE_PLANES && put_differences(out, predictor_of(columns, mode), values, rows))
        return;
    tt_put_varint(out, BYTE_PLANES);
    uint8_t *planes = tt_buffer_extend(out, 8 * rows);
    for (size_t plane = 0; planes && plane < 8; plane++)
        for (size_t row = 0; row < rows; row++)
            *planes++ = (uint8_t)((uint64_t)values[row] >> 8 * plane);
}

static void get_byte_planes(struct tt_input *input, int64_t *values, size_t rows)
{
    if (tt_input_left(input) / 8 < rows) {
        input->failed = true;
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        uint64_t value = 0;
        for (size_t plane = 0; plane < 8; plane++)
            value |= (uint64_t)input->next[plane * rows + row] << 8 * plane;
        values[row] = (int64_t)value;
    }
    input->next += 8 * rows;
}

static void get_differences(struct tt_input *input, struct predictor predictor, int64_t *values,
                            size_t rows)
{
    struct tt_input rest = *input; /* a copy stays in registers */
    for (size_t row = 0; row < rows; row++) {
        uint64_t code = tt_get_varint(&rest);
        if (code < CODE_DIFFERENCE)
            values[row] = code == CODE_ZERO ? 0 : TELLTALE_UNAVAILABLE;
        else
            values[row] = predictor.previous =
                (int64_t)(predict(&predictor, row) + unzigzag(code - CODE_DIFFERENCE));
    }
    *input = rest;
}

void tt_get_column(struct tt_input *input, struct tt_column *columns, size_t index, size_t rows,
                   int64_t *space)
{
    size_t mode = tt_get_bounded(input, FROM_COLUMN + index - 1);
    columns[index] = (struct tt_column){.values = mode == CONSTANT ? NULL : space};
    if (mode == CONSTANT)
        columns[index].constant = (int64_t)unzigzag(tt_get_varint(input));
    else if (mode == BYTE_PLANES)
        get_byte_planes(input, space, rows);
    else if (mode >= FROM_COLUMN && !columns[mode - FROM_COLUMN].values)
        input->failed = true;
    else
        get_differences(input, predictor_of(columns, mode), space, rows);
}
