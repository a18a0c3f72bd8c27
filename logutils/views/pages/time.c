/* The summary's sections on where the time went, and on what to do about it. */
#include "logutils/views/common/any_table.h"
#include "logutils/views/common/grid.h"
#include "logutils/views/pages/summary.h"

enum { TOP_FUNCTIONS = 4, TOP_FILES = 3, TOP_NAMES = 3, FIGURES_OF_A_TOTAL = 3, NAME_WIDTH = 44 };

void tt_summarize_time(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    struct tt_time_part parts[TT_PARTS];
    tt_parts_of(profile, parts);
    tt_line(writer, "Time", "%s", "");
    tt_json_object(writer, "time");
    tt_json_number(writer, "seconds", profile->length);
    for (const struct tt_time_part *part = parts; part < parts + TT_PARTS; part++) {
        double share = tt_share_of_run(profile, part->seconds * profile->processes);
        char phrase[64];
        snprintf(phrase, sizeof phrase, "%s %s%%s", part->label,
                 profile->open_end ? ""
                 : part->estimated ? "~"
                                   : "");
        if (share >= 0.001 || part < parts + 3)
            tt_line_figure(writer, phrase, profile->open_end ? part->seconds : share,
                           profile->open_end ? tt_human_seconds : tt_human_percent);
        tt_json_object(writer, part->key);
        tt_json_number(writer, "seconds", part->seconds);
        tt_json_number(writer, "share", share);
        tt_json_flag(writer, "estimated", part->estimated);
        tt_json_end(writer);
    }
    tt_json_end(writer);
    if (profile->open_end && writer->line.size)
        tt_line_add(writer, ", and then an unknown time");
    tt_line_or(writer, "not measured");
}

static const char *why_no_efficiency(const struct tt_profile *profile)
{
    if (profile->without_mpi)
        return "does not apply to a run without MPI";
    if (isnan(profile->time.communication))
        return "not measured";
    if (profile->time.overlapping || profile->time.nested)
        return "not known, as calls overlap";
    return profile->unfinished || profile->open_end ? "not known, as the run did not finish"
                                                    : "not known";
}

void tt_summarize_efficiency(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_efficiency *efficiency = &subject->profile.efficiency;
    tt_line(writer, "Efficiency", "%s", "");
    tt_line_figure(writer, "parallel %s", efficiency->parallel, tt_human_percent);
    if (!isnan(efficiency->load_balance))
        tt_line_add(writer, " = load balance %s x communication %s",
                    tt_human_percent(efficiency->load_balance).text,
                    tt_human_percent(efficiency->communication).text);
    tt_line_or(writer, why_no_efficiency(&subject->profile));
    tt_json_object(writer, "efficiency");
    tt_json_number(writer, "load_balance", efficiency->load_balance);
    tt_json_number(writer, "communication", efficiency->communication);
    tt_json_number(writer, "parallel", efficiency->parallel);
    tt_json_end(writer);
}

static void add_rank(struct tt_report_writer *writer, const char *key, const char *phrase,
                     int32_t rank, double seconds)
{
    tt_line_figure(writer, phrase, seconds, tt_human_seconds);
    if (rank >= 0 && !isnan(seconds))
        tt_line_add(writer, " (rank %d)", rank);
    tt_json_object(writer, key);
    tt_json_rank(writer, "rank", rank);
    tt_json_number(writer, "seconds", seconds);
    tt_json_end(writer);
}

/* A row of a short table. It leaves the record's object open. */
static void add_heavy(struct tt_report_writer *writer, const struct tt_profile *profile,
                      const struct telltale_record *record)
{
    double seconds = tt_time_of(record), bytes = tt_bytes_of(record);
    double calls = tt_calls_of(record);
    bool rough_time = profile->open_end || tt_role_is_estimate(record, TELLTALE_ROLE_TIME);
    bool rough_bytes = tt_role_is_estimate(record, TELLTALE_ROLE_BYTES_IN) ||
                       tt_role_is_estimate(record, TELLTALE_ROLE_BYTES_OUT);
    char share[48], size[48];
    snprintf(share, sizeof share, "%s%s", rough_time ? "~" : "",
             tt_human_percent(tt_share_of_run(profile, seconds)).text);
    snprintf(size, sizeof size, "%s%s", rough_bytes ? "~" : "", tt_human_bytes(bytes).text);
    tt_line(writer, "", "%6s %8s call%-1s %10s  %s", share, tt_human_number(calls).text,
            tt_plural(calls), size, tt_shorten(record->name, NAME_WIDTH).text);
    tt_json_object(writer, NULL);
    tt_json_text(writer, "name", record->name);
    tt_json_number(writer, "seconds", seconds / profile->processes);
    tt_json_number(writer, "share", tt_share_of_run(profile, seconds));
    tt_json_number(writer, "calls", calls);
    tt_json_number(writer, "bytes", bytes);
    tt_json_flag(writer, "estimated", rough_time || rough_bytes);
}

void tt_summarize_mpi(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    const struct telltale_spread *spread = &profile->mpi_time;
    struct tt_rank_time typical = tt_typical_rank(subject);
    tt_line(writer, "MPI time", "%s",
            profile->time.communication == 0 && !profile->mpi.total ? "none" : "");
    tt_json_object(writer, "mpi");
    add_rank(writer, "least", "least %s", spread->least_rank,
             profile->mpi.total ? spread->least : NAN);
    add_rank(writer, "nearest_to_mean", "nearest to the mean %s", typical.rank, typical.seconds);
    add_rank(writer, "most", "most %s", spread->greatest_rank,
             profile->mpi.total ? spread->greatest : NAN);
    tt_line_or(writer, isnan(profile->time.communication) ? "not measured" : "no call returned");

    const struct telltale_record *top[TOP_FUNCTIONS];
    struct tt_walk walk = tt_walk_of(profile, &profile->mpi, TELLTALE_RECORD_BY_NAME);
    tt_json_list(writer, "functions");
    for (size_t i = 0, count = tt_heaviest(walk, top, TOP_FUNCTIONS); i < count; i++) {
        add_heavy(writer, profile, top[i]);
        tt_json_end(writer);
    }
    tt_json_end(writer);
    tt_json_end(writer);
}

void tt_summarize_io(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    const struct tt_profile *profile = &subject->profile;
    const struct tt_io_figures *io = &profile->io;
    tt_line(writer, "I/O", "%s", "");
    tt_line_figure(writer, "%s read", io->bytes_read, tt_human_bytes);
    tt_line_figure(writer, "%s written", io->bytes_written, tt_human_bytes);
    tt_line_figure(writer, "at %s while in I/O", io->rate > 0 ? io->rate : NAN, tt_human_rate);
    tt_line_or(writer, "not measured");
    tt_json_object(writer, "io");
    tt_json_number(writer, "bytes_read", io->bytes_read);
    tt_json_number(writer, "bytes_written", io->bytes_written);
    tt_json_number(writer, "bytes_per_second", io->rate);

    struct tt_layered_file top[TOP_FILES];
    tt_json_list(writer, "files");
    for (size_t i = 0, count = tt_heaviest_files(profile->log, &profile->layers, top, TOP_FILES);
         i < count; i++) {
        if (!(tt_bytes_of(top[i].record) > 0 ||
              tt_share_of_run(profile, tt_time_of(top[i].record)) >= 0.001))
            continue;
        add_heavy(writer, profile, top[i].record);
        tt_line_add(writer, " (%s)", top[i].layer->name);
        tt_json_text(writer, "layer", top[i].layer->name);
        tt_json_end(writer);
    }
    tt_json_end(writer);
    tt_json_end(writer);
}

/* Names are ranked by all their times together, so each shows the greatest of them. */
static size_t leading_figure(const struct tt_other_table *table,
                             const struct telltale_record *record)
{
    size_t leading = 0;
    for (size_t i = 1; i < table->column_count; i++)
        if (table->schema->columns[table->columns[i]].counter->role == TELLTALE_ROLE_TIME &&
            telltale_record_number(record, table->columns[i]) >
                telltale_record_number(record, table->columns[leading]))
            leading = i;
    return leading;
}

static void add_figures(struct tt_report_writer *writer, const struct tt_other_table *table,
                        const struct telltale_record *record, size_t first, size_t shown)
{
    tt_json_object(writer, "counters");
    for (size_t i = 0; i < table->column_count; i++) {
        int index = table->columns[i];
        const struct telltale_column *column = &table->schema->columns[index];
        double value = telltale_record_number(record, index);
        if (i >= first && i < first + shown)
            tt_line_add(writer, "%s %s %s%s", i > first ? "," : ":", column->name,
                        telltale_record_estimated(record, index) ? "~" : "",
                        tt_human_for(column->counter->unit)(value).text);
        tt_json_number(writer, column->name, value);
    }
    tt_json_end(writer);
    tt_json_list(writer, "estimated");
    for (size_t i = 0; i < table->column_count; i++)
        if (telltale_record_estimated(record, table->columns[i]))
            tt_json_text(writer, NULL, table->schema->columns[table->columns[i]].name);
    tt_json_end(writer);
}

void tt_summarize_other_tables(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    tt_json_list(writer, "tables");
    for (struct tt_other_table table = {0}; tt_next_other_table(subject->profile.log, &table);) {
        tt_line(writer, table.schema->module, "%s", table.schema->name);
        tt_json_object(writer, NULL);
        tt_json_text(writer, "module", table.schema->module);
        tt_json_text(writer, "table", table.schema->name);
        if (table.total)
            add_figures(writer, &table, table.total, 0, FIGURES_OF_A_TOTAL);
        const struct telltale_record *top[TOP_NAMES];
        tt_json_list(writer, "heaviest");
        for (size_t i = 0, count = tt_heaviest(table.names, top, TOP_NAMES); i < count; i++) {
            tt_line(writer, "", "  %s", tt_shorten(top[i]->name, NAME_WIDTH).text);
            tt_json_object(writer, NULL);
            tt_json_text(writer, "name", top[i]->name);
            add_figures(writer, &table, top[i], leading_figure(&table, top[i]), 1);
            tt_json_end(writer);
        }
        tt_json_end(writer);
        tt_json_end(writer);
    }
    tt_json_end(writer);
}

void tt_summarize_findings(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    struct tt_finding findings[TT_MOST_FINDINGS];
    size_t count = tt_findings_of(&subject->profile, findings);
    if (!count)
        tt_line(writer, "Findings", "%s",
                subject->profile.open_end ? "none can be given" : "none in what was measured");
    tt_json_list(writer, "findings");
    for (const struct tt_finding *finding = findings; finding < findings + count; finding++) {
        tt_line(writer, "Finding", "%s", finding->rule->title);
        if (!isnan(finding->share))
            tt_line_add(writer, ": up to %s of the run", tt_human_percent(finding->share).text);
        tt_line(writer, "", "%s", finding->evidence);
        tt_line(writer, "  Try", "%s", finding->rule->advice);
        tt_json_object(writer, NULL);
        tt_json_text(writer, "id", finding->rule->id);
        tt_json_text(writer, "title", finding->rule->title);
        tt_json_number(writer, "share", finding->share);
        tt_json_text(writer, "subject", finding->subject);
        tt_json_text(writer, "evidence", finding->evidence);
        tt_json_text(writer, "advice", finding->rule->advice);
        tt_json_end(writer);
    }
    tt_json_end(writer);
}
