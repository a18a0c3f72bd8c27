/* print_digest LOG MODULE COUNTER: one counter of each of a table's digest records, with its spread
 * over ranks where that is known. */
#include <stdio.h>

#include <telltale/log.h>

int main(int argc, char **argv)
{
    struct telltale_error error = {.message = "expected LOG MODULE COUNTER"};
    struct telltale_log *log = argc == 4 ? telltale_log_open(argv[1], &error) : NULL;
    if (!log) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    const struct telltale_schema *table = telltale_log_find_table(log, argv[2], NULL);
    int column = telltale_schema_column(table, argv[3]);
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
    telltale_log_close(log);
    return 0;
}
