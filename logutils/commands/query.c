/* `telltale query`: answers a named study, or SQL, from a catalog. */
#include <fnmatch.h>
#include <stdlib.h>

#include "logutils/catalog/answer.h"
#include "logutils/catalog/parameters.h"
#include "logutils/catalog/query.h"
#include "logutils/catalog/studies.h"
#include "logutils/util/command.h"
#include "logutils/util/message.h"
#include "runtime/common/settings/value.h"

static struct tt_query query;
static int style = TT_STYLE_TEXT;
static bool list, show_sql;

static int list_studies(const struct tt_studies *studies)
{
    struct tt_catalog scratch = {.path = "the list of studies", .lock = -1};
    sqlite3_open(":memory:", &scratch.db);
    tt_execute(&scratch, "CREATE TABLE studies (study, question)");
    for (size_t i = 0; i < studies->count; i++)
        tt_execute(&scratch, "INSERT INTO studies VALUES (%Q, %Q)", studies->list[i].name,
                   studies->list[i].question);
    sqlite3_stmt *all = tt_prepare(&scratch, "SELECT * FROM studies");
    if (all)
        tt_print_answer(&tt_stdout, (enum tt_style)style, &scratch, all);
    return tt_catalog_close(&scratch) ? TT_SUCCESS : TT_FAILURE;
}

static int answer(const char *sql, char **parameters)
{
    if (show_sql) {
        tt_print(&tt_stdout, sql);
        return TT_SUCCESS;
    }
    int status = tt_query_open(&query);
    sqlite3_stmt *statement = status ? NULL : tt_query_prepare(&query, sql);
    for (; statement && !status && *parameters; parameters++)
        status = tt_bind_parameter(statement, sql, *parameters);
    if (statement && !status)
        tt_print_answer(&tt_stdout, (enum tt_style)style, &query.catalog, statement);
    const char *caveat = statement && !status ? tt_query_caveat(&query) : NULL;
    if (caveat) {
        tt_output_flush(&tt_stdout);
        tt_say("%s", caveat);
    }
    bool sound = tt_catalog_close(&query.catalog) && statement;
    return status ? status : sound ? TT_SUCCESS : TT_FAILURE;
}

static int refuse_name(const struct tt_studies *studies, const char *name)
{
    for (size_t i = 0; i < studies->count; i++)
        if (tt_is_typo(name, studies->list[i].name))
            return tt_misuse("there is no study '%s': did you mean %s?", name,
                             studies->list[i].name);
    return tt_misuse("there is no study '%s': --list shows them", name);
}

static int choose(const struct tt_studies *studies, char **operands)
{
    const char *asked = operands[0];
    const struct tt_study *study = tt_studies_find(studies, asked);
    if (study)
        return answer(study->sql, operands + 1);
    if (fnmatch("*.sql", asked, 0) == 0) {
        char *sql = tt_read_sql(asked);
        int status = sql ? answer(sql, operands + 1) : TT_FAILURE;
        free(sql);
        return status;
    }
    return strpbrk(asked, " \t\n(*") ? answer(asked, operands + 1) : refuse_name(studies, asked);
}

static int answer_query(int count, char **operands)
{
    if (list == (count > 0))
        return tt_misuse("expected either --list, or a study's name or SQL");
    struct tt_studies studies;
    int status = !tt_studies_load(&studies, query.studies) ? TT_FAILURE
                 : list                                    ? list_studies(&studies)
                                                           : choose(&studies, operands);
    tt_studies_free(&studies);
    return status;
}

static const struct tt_option options[] = {
    TT_QUERY_OPTIONS(query),
    {"format", 0, TT_STYLE_CHOICES, "A table, which is the default, CSV or JSON.",
     .choice = &style},
    {"list", .help = "List the studies.", .flag = &list},
    {"show-sql", .help = "Print the study's file, with its parameters explained.",
     .flag = &show_sql},
    {0},
};

const struct tt_command tt_query_command = {
    .name = "query",
    .operands = "NAME|FILE.sql|SQL [PARAMETER=VALUE...]",
    .summary = "Answer a named study, or SQL, from a catalog.",
    .options = options,
    .most_operands = TT_ANY_NUMBER,
    .run = answer_query,
};
