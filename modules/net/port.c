/* Reading a port's files, and summing them into its records. */
#include "modules/net/port.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "modules/lib/system/files.h"

enum { LONGEST_FILE = 64 };

/* A file of one port. */
struct input {
    const struct tt_net_source *source;
    char file[LONGEST_FILE];
    struct tt_meter meter;
    bool unreadable;
};

struct tt_port {
    const struct tt_fabric *fabric;
    const char *name, *path;
    struct tt_net_record *common;
    int64_t *own;
    int64_t first_tick;
    unsigned noted; /* a bit for each kind of fault that has had its note */
    size_t input_count;
    struct input inputs[];
};

static const char *fault_of(const struct input *input)
{
    return input->unreadable ? "cannot be read as a number" : tt_meter_fault(&input->meter);
}

/* A port whose files all fail in one way gets one note. */
static void note_fault(struct tt_port *port, const struct input *input)
{
    unsigned bit = 1U << (input->unreadable ? TT_METER_EXACT : input->meter.state);
    if (fault_of(input) && !(port->noted & bit)) {
        port->noted |= bit;
        telltale_note(&tt_net_module, "%s: %s %s", port->name, input->file, fault_of(input));
    }
}

static int read_input(struct input *input, int folder, double time)
{
    uint64_t reading;
    int error = tt_file_number(folder, input->file, &reading);
    if (!error)
        tt_meter_update(&input->meter, &input->source->kind, reading, time);
    return error;
}

/* The sum of the files that feed one column of one of the records. */
static int64_t column_total(const struct tt_port *port, bool own, size_t column)
{
    int64_t total = TELLTALE_UNAVAILABLE;
    for (const struct input *input = port->inputs; input < port->inputs + port->input_count;
         input++) {
        const struct tt_net_source *source = input->source;
        if ((own ? source->own : source->common) != column)
            continue;
        if (fault_of(input))
            return TELLTALE_UNAVAILABLE;
        if (total == TELLTALE_UNAVAILABLE)
            total = 0;
        total += (int64_t)input->meter.total * (source->in_words ? port->fabric->word : 1);
    }
    return total;
}

static void update_records(struct tt_port *port)
{
    int64_t *common = (int64_t *)port->common;
    for (size_t column = TT_COLUMN(tt_net_record, bytes_sent); column <= tt_net_table.counter_count;
         column++)
        common[column - 1] = column_total(port, false, column);
    for (size_t column = 1; port->own && column <= port->fabric->table.counter_count; column++)
        port->own[column - 1] = column_total(port, true, column);
    port->common->time = telltale_now() - port->first_tick;
    for (size_t index = 0; index < port->input_count; index++)
        note_fault(port, &port->inputs[index]);
}

void tt_port_read(struct tt_port *port, bool strict)
{
    int folder = tt_sysfs_open(port->path);
    if (folder < 0 && !strict)
        return;
    double time = tt_seconds();
    for (struct input *input = port->inputs; input < port->inputs + port->input_count; input++)
        if (input->meter.started)
            input->unreadable = read_input(input, folder, time) && (strict || input->unreadable);
    tt_close(folder);
    update_records(port);
}

static size_t files_of(const struct tt_net_source *source)
{
    return strchr(source->file, '#') ? TT_NET_TRAFFIC_CLASSES : 1;
}

static size_t count_files(const struct tt_net_source *sources)
{
    size_t count = 0;
    for (; sources && sources->file; sources++)
        count += files_of(sources);
    return count;
}

static void add_input(struct tt_port *port, const struct tt_net_source *source,
                      size_t traffic_class, int folder)
{
    struct input input = {.source = source};
    bool preferred = source->preferred && tt_file_exists(folder, source->preferred);
    snprintf(input.file, sizeof input.file, "%s", preferred ? source->preferred : source->file);
    char *mark = strchr(input.file, '#');
    if (mark)
        *mark = (char)('0' + traffic_class);
    int error = read_input(&input, folder, tt_seconds());
    input.unreadable = error != 0;
    if (error != ENOENT)
        port->inputs[port->input_count++] = input;
}

static void add_inputs(struct tt_port *port, const struct tt_net_source *sources, int folder)
{
    for (; sources && sources->file; sources++)
        for (size_t traffic_class = 0; traffic_class < files_of(sources); traffic_class++)
            add_input(port, sources, traffic_class, folder);
}

struct tt_port *tt_port_create(const struct tt_fabric *fabric, const char *name, int folder,
                               const char *path)
{
    size_t files = count_files(fabric->shared_sources) + count_files(fabric->sources);
    size_t size = sizeof(struct tt_port) + files * sizeof(struct input);
    struct tt_port *port = telltale_allocate(&tt_net_module, size + strlen(path) + 1);
    telltale_name stored_name = telltale_intern(&tt_net_module, name);
    if (!port || !(port->common = telltale_find_record(NULL, &tt_net_table, stored_name)))
        return NULL;
    if (fabric->table.name)
        port->own = telltale_find_record(NULL, &fabric->table, stored_name);
    port->fabric = fabric;
    port->name = telltale_name_text(stored_name);
    port->path = memcpy((char *)port + size, path, strlen(path) + 1);
    port->common->fabric = telltale_intern_essential(fabric->name);
    port->common->link_speed = fabric->devices->speed(folder);
    port->first_tick = telltale_now();
    add_inputs(port, fabric->shared_sources, folder);
    add_inputs(port, fabric->sources, folder);
    update_records(port);
    if (port->common->bytes_sent == TELLTALE_UNAVAILABLE && !port->noted)
        telltale_note(&tt_net_module, "%s: its driver has no known byte counters", name);
    return port;
}
