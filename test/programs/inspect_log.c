/* What the reader library tells of a module's first table, and `telltale parse` does not show.
 *
 *   inspect_log LOG MODULE            the table's name, then each column's unit, rule and role
 *   inspect_log LOG MODULE COUNTER    that counter in each digest record, with its spread if known
 */
#include <stdio.h>

#include <telltale/log.h>

static void print_columns(const struct telltale_schema *table)
{
    printf("%s %d %d\n", table->name, table->scope, table->flags & ~TELLTALE_RESTATED);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const struct telltale_counter *counter = table->columns[i].counter;
        printf("%s %d %d %d\n", table->columns[i].name, counter->unit, counter->merge,
               counter->role);
    }
}

static void print_digest(struct telltale_log *log, const struct telltale_schema *table, int column)
{
    const struct telltale_record *record;
    for (size_t i = 0; (record = telltale_log_digest(log, table, i)); i++) {
        struct telltale_spread spread;
        printf("'%s' %.0f over %u", record->name, telltale_record_number(record, column),
               record->processes);
        if (telltale_record_spread(record, column, &spread))
            printf(", least %.0f on %d, greatest %.0f on %d", spread.least, spread.least_rank,
                   spread.greatest, spread.greatest_rank);
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    struct telltale_error error = {.message = "no such table"};
    struct telltale_log *log = argc >= 3 ? telltale_log_open(argv[1], &error) : NULL;
    const struct telltale_schema *table = log ? telltale_log_find_table(log, argv[2], NULL) : NULL;
    if (!table)
        fprintf(stderr, "%s\n", error.message);
    else if (argc == 3)
        print_columns(table);
    else
        print_digest(log, table, telltale_schema_column(table, argv[3]));
    telltale_log_close(log);
    return !table;
}
