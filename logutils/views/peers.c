/* The view of the module peers: traffic on and between nodes, and the communication matrix. */
#include <stdlib.h>

#include "logutils/util/message.h"
#include "logutils/views/list.h"
#include "runtime/common/base/index.h"

enum { MOST_RANKS = 1 << 24, MATRIX_SIDE = 128, TOP_PAIRS = 10 };

enum locality { ON_NODE, OFF_NODE, UNKNOWN, LOCALITIES };
static const struct {
    const char *key, *label;
} localities[LOCALITIES] = {
    {"on_node", "on the node"}, {"off_node", "between nodes"}, {"unknown", "to unknown peers"}};

struct pair {
    int32_t rank, peer;
    double bytes, messages;
    enum locality locality;
};

struct traffic {
    size_t ranks;
    uint64_t *hosts; /* a hash of each rank's; 0 if the log lacks that rank */
    double bytes[LOCALITIES], messages[LOCALITIES], pairs;
    struct pair heaviest[TOP_PAIRS + 1];
    size_t heavy_count;
    size_t side, ranks_in_cell;
    double cell_bytes[MATRIX_SIDE * MATRIX_SIDE], cell_messages[MATRIX_SIDE * MATRIX_SIDE];
};

/* ---- Reading ---- */

static bool is_rank(const struct traffic *traffic, double rank)
{
    return rank >= 0 && rank < (double)traffic->ranks;
}

static bool add_host(const struct telltale_record *record, void *context)
{
    struct traffic *traffic = context;
    if (is_rank(traffic, record->rank) && record->host)
        traffic->hosts[record->rank] = tt_index_hash(record->host);
    return true;
}

static void keep_if_heavy(struct traffic *traffic, struct pair pair)
{
    size_t place = traffic->heavy_count;
    for (; place && pair.bytes > traffic->heaviest[place - 1].bytes; place--)
        traffic->heaviest[place] = traffic->heaviest[place - 1];
    traffic->heaviest[place] = pair;
    traffic->heavy_count += traffic->heavy_count < TOP_PAIRS;
}

static bool add_pair(const struct telltale_record *record, void *context)
{
    struct traffic *traffic = context;
    double peer = tt_number(record, "PEERS_RANK");
    struct pair pair = {.rank = record->rank,
                        .bytes = tt_or_zero(tt_bytes_of(record)),
                        .messages = tt_or_zero(tt_number(record, "PEERS_MESSAGES")),
                        .locality = UNKNOWN};
    if (is_rank(traffic, record->rank) && is_rank(traffic, peer)) {
        pair.peer = (int32_t)peer;
        uint64_t here = traffic->hosts[pair.rank], there = traffic->hosts[pair.peer];
        pair.locality = !here || !there ? UNKNOWN : here == there ? ON_NODE : OFF_NODE;
        size_t cell = (size_t)pair.rank / traffic->ranks_in_cell * traffic->side +
                      (size_t)pair.peer / traffic->ranks_in_cell;
        traffic->cell_bytes[cell] += pair.bytes;
        traffic->cell_messages[cell] += pair.messages;
        traffic->pairs++;
        keep_if_heavy(traffic, pair);
    }
    traffic->bytes[pair.locality] += pair.bytes;
    traffic->messages[pair.locality] += pair.messages;
    return true;
}

/* Returns NULL if the log has no peers. Otherwise free it. */
static struct traffic *traffic_of(struct tt_run_subject *subject)
{
    struct telltale_log *log = subject->profile.log;
    const struct telltale_schema *peers = telltale_log_find_table(log, "PEERS", "peers");
    const struct telltale_schema *processes = telltale_log_find_table(log, "RUN", "processes");
    double ranks = tt_number(subject->profile.run, "RUN_RANKS");
    if (!peers || !processes || !(ranks >= 1 && ranks <= MOST_RANKS))
        return NULL;
    struct traffic *traffic = tt_check_alloc(calloc(1, sizeof *traffic));
    traffic->hosts = tt_check_alloc(calloc((size_t)ranks, sizeof *traffic->hosts));
    traffic->ranks = (size_t)ranks;
    traffic->ranks_in_cell = (traffic->ranks + MATRIX_SIDE - 1) / MATRIX_SIDE;
    traffic->side = (traffic->ranks + traffic->ranks_in_cell - 1) / traffic->ranks_in_cell;
    tt_reading_walk(&subject->reading, processes, add_host, traffic);
    tt_reading_walk(&subject->reading, peers, add_pair, traffic);
    free(traffic->hosts);
    traffic->hosts = NULL;
    return traffic;
}

/* ---- The summary ---- */

static void describe(struct tt_report_writer *writer, const struct traffic *traffic)
{
    tt_line(writer, "Peers", "%s a rank",
            tt_human_number(traffic->pairs / (double)traffic->ranks).text);
    tt_json_object(writer, "peers");
    tt_json_number(writer, "pairs", traffic->pairs);
    for (enum locality locality = 0; locality < LOCALITIES; locality++) {
        if (locality != UNKNOWN || traffic->messages[locality] > 0)
            tt_line_add(writer, "%s %s %s", locality ? "," : ";",
                        tt_human_bytes(traffic->bytes[locality]).text, localities[locality].label);
        tt_json_object(writer, localities[locality].key);
        tt_json_number(writer, "bytes", traffic->bytes[locality]);
        tt_json_number(writer, "messages", traffic->messages[locality]);
        tt_json_end(writer);
    }
    tt_json_list(writer, "heaviest");
    for (const struct pair *pair = traffic->heaviest;
         pair < traffic->heaviest + traffic->heavy_count; pair++) {
        if (pair == traffic->heaviest)
            tt_line(writer, "", "  most from rank %d to rank %d: %s in %s message%s", pair->rank,
                    pair->peer, tt_human_bytes(pair->bytes).text,
                    tt_human_number(pair->messages).text, tt_plural(pair->messages));
        tt_json_object(writer, NULL);
        tt_json_rank(writer, "rank", pair->rank);
        tt_json_rank(writer, "peer", pair->peer);
        tt_json_number(writer, "bytes", pair->bytes);
        tt_json_number(writer, "messages", pair->messages);
        tt_json_end(writer);
    }
    tt_json_end(writer);
    tt_json_end(writer);
}

static void summarize_peers(struct tt_report_writer *writer, struct tt_run_subject *subject)
{
    struct traffic *traffic = traffic_of(subject);
    if (traffic)
        describe(writer, traffic);
    free(traffic);
}

/* ---- The report ---- */

static void draw_matrix(struct tt_output *out, const struct traffic *traffic, const char *title,
                        const double *cells, tt_humanize *humanize)
{
    double end = (double)(traffic->side * traffic->ranks_in_cell) - 0.5;
    tt_chart_heat_map(out, &(struct tt_heat_map){
                               .title = title,
                               .x = {"To rank", tt_human_whole, .least = -0.5, .greatest = end},
                               .y = {"From rank", tt_human_whole, .least = -0.5, .greatest = end},
                               .scale = {title, humanize},
                               .cells = cells,
                               .rows = traffic->side,
                               .columns = traffic->side,
                           });
}

static void list_pairs(struct tt_output *out, const struct traffic *traffic)
{
    tt_html_heading(out, "The heaviest pairs");
    tt_html_table(out);
    tt_html_number_columns(out, "From rank|To rank|Bytes|Messages|Mean size");
    tt_html_text_column(out, "Where");
    tt_html_table_body(out);
    for (const struct pair *pair = traffic->heaviest;
         pair < traffic->heaviest + traffic->heavy_count; pair++) {
        tt_html_row(out);
        tt_html_cell(out, pair->rank, tt_human_whole);
        tt_html_cell(out, pair->peer, tt_human_whole);
        tt_html_cell(out, pair->bytes, tt_human_bytes);
        tt_html_cell(out, pair->messages, tt_human_number);
        tt_html_cell(out, tt_ratio(pair->bytes, pair->messages), tt_human_bytes);
        tt_html_text_cell(out, pair->locality == UNKNOWN ? NULL : localities[pair->locality].label);
    }
    tt_html_table_end(out);
}

static void report_peers(struct tt_output *out, struct tt_run_subject *subject)
{
    struct traffic *traffic = traffic_of(subject);
    if (!traffic)
        return;
    struct tt_bar bars[LOCALITIES];
    for (enum locality locality = 0; locality < LOCALITIES; locality++)
        bars[locality] =
            (struct tt_bar){localities[locality].label,
                            traffic->messages[locality] > 0 ? traffic->bytes[locality] : NAN,
                            locality == UNKNOWN ? TT_STYLE_REST : locality};
    tt_chart_stacked_bar(out, "Bytes outside collectives", bars, LOCALITIES, tt_human_bytes);
    tt_html_group(out, "charts");
    draw_matrix(out, traffic, "Bytes", traffic->cell_bytes, tt_human_bytes);
    draw_matrix(out, traffic, "Messages", traffic->cell_messages, tt_human_number);
    tt_html_group_end(out);
    if (traffic->ranks_in_cell > 1)
        tt_html_note(out, "Each row and column is the sum of %zu neighbouring ranks.",
                     traffic->ranks_in_cell);
    tt_html_note(out, "A one-sided call counts from its origin to its target, also if it fetches.");
    list_pairs(out, traffic);
    free(traffic);
}

static void compare_peers(struct tt_pairing *pairing)
{
    tt_pair_table_named(pairing, "PEERS", "peers");
}

const struct tt_view tt_peers_view = {
    .tables = {{"PEERS"}},
    .summarize = summarize_peers,
    .report = {310, "peers", "Peers", report_peers},
    .compare = compare_peers,
};
