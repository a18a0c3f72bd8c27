/* Adding up the I/O layers, so that no call counts twice. */
#include "logutils/analysis/layers.h"

#include <string.h>

const struct tt_layer tt_layers[TT_IO_LAYERS] = {
    [TT_IO_MPIIO] = {"MPI-IO", "MPIIO_"},
    [TT_IO_POSIX] = {"POSIX", "POSIX_"},
    [TT_IO_STDIO] = {"STDIO", "STDIO_"},
    [TT_IO_DFS] = {"DFS", "DFS_"},
};

double tt_layer_number(const struct telltale_record *record, enum tt_io_layer layer,
                       const char *counter)
{
    char name[64];
    char *end = stpcpy(name, tt_layers[layer].prefix);
    *stpncpy(end, counter, (size_t)(name + sizeof name - 1 - end)) = '\0';
    return tt_number(record, name);
}

static struct tt_walk files_of(const struct tt_profile *profile, enum tt_io_layer layer)
{
    return tt_walk_of(profile, &profile->layers[layer], TELLTALE_RECORD_BY_NAME);
}

static struct tt_busiest slowest_of(const struct telltale_record *record, enum tt_io_layer layer)
{
    double rank = tt_layer_number(record, layer, "SLOWEST_RANK");
    return (struct tt_busiest){
        .time = tt_layer_number(record, layer, "F_SLOWEST_RANK_TIME"),
        .bytes = tt_layer_number(record, layer, "SLOWEST_RANK_BYTES"),
        .rank = rank >= 0 && rank <= INT32_MAX ? (int32_t)rank : -1,
    };
}

struct tt_busiest tt_busiest_in(const struct tt_profile *profile, enum tt_io_layer layer)
{
    const struct telltale_record *total = profile->layers[layer].total;
    if (!total)
        return (struct tt_busiest){.rank = -1};
    struct tt_busiest busiest = slowest_of(total, layer);
    if (busiest.time > 0)
        return busiest;
    busiest = (struct tt_busiest){fmax(tt_time_of(total), 0) / profile->processes,
                                  tt_bytes_of(total) / profile->processes, -1};
    struct tt_walk walk = files_of(profile, layer);
    for (const struct telltale_record *file; (file = tt_next(&walk));) {
        struct tt_busiest slowest = slowest_of(file, layer);
        busiest = slowest.time > busiest.time ? slowest : busiest;
    }
    return busiest;
}

size_t tt_heaviest_files(const struct tt_profile *profile, struct tt_layered_file *files,
                         size_t most)
{
    size_t count = 0;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++) {
        struct tt_walk walk = files_of(profile, layer);
        for (const struct telltale_record *file; (file = tt_next(&walk));) {
            if (layer != TT_IO_MPIIO && tt_find(files_of(profile, TT_IO_MPIIO), file->name))
                continue;
            size_t place = count;
            for (; place && tt_time_of(file) > tt_time_of(files[place - 1].record); place--)
                if (place < most)
                    files[place] = files[place - 1];
            if (place < most)
                files[place] = (struct tt_layered_file){file, layer};
            count += count < most;
        }
    }
    return count;
}

/* Some releases of Darshan have negative timers. */
static double amount(const struct telltale_record *record, enum telltale_role role)
{
    return fmax(telltale_record_role(record, role), 0);
}

/* Darshan does not say which calls lay beneath MPI-IO. They are taken to be those on the files
 * that MPI-IO used, and as many more as MPI-IO's files outside the digest account for. */
static double infer_beneath(const struct tt_profile *profile, enum tt_io_layer layer,
                            enum telltale_role role)
{
    double beneath = 0, unmatched = amount(profile->layers[TT_IO_MPIIO].total, role);
    struct tt_walk walk = files_of(profile, TT_IO_MPIIO);
    for (const struct telltale_record *upper; (upper = tt_next(&walk));) {
        const struct telltale_record *lower = tt_find(files_of(profile, layer), upper->name);
        beneath += amount(lower, role);
        unmatched -= lower ? amount(upper, role) : 0;
    }
    return beneath + fmax(unmatched, 0);
}

/* The part of a layer's amount that no layer above it counts. */
static double own_amount(const struct tt_profile *profile, enum tt_io_layer layer,
                         enum telltale_role role)
{
    const struct telltale_record *total = profile->layers[layer].total;
    if (total && isnan(telltale_record_role(total, role)) &&
        tt_role_column(total->schema, role) >= 0)
        return NAN;
    if (!total || layer == TT_IO_MPIIO || layer == TT_IO_STDIO)
        return amount(total, role);
    bool under_mpiio = profile->layers[TT_IO_MPIIO].total;
    /* Time beneath any MPI call is already that call's; bytes are only MPI-IO's. */
    if (!under_mpiio && !(role == TELLTALE_ROLE_TIME && profile->mpi.total))
        return amount(total, role);
    double beneath = tt_layer_number(total, layer,
                                     role == TELLTALE_ROLE_TIME       ? "F_TIME_IN_MPI"
                                     : role == TELLTALE_ROLE_BYTES_IN ? "BYTES_READ_IN_MPI"
                                                                      : "BYTES_WRITTEN_IN_MPI");
    if (isnan(beneath))
        beneath = infer_beneath(profile, layer, role);
    return fmax(amount(total, role) - beneath, 0);
}

static bool was_watched(const struct tt_profile *profile, enum tt_io_layer layer)
{
    return profile->layers[layer].total ||
           tt_number(tt_module_state(profile->log, tt_layers[layer].module), "MODULE_ON") > 0;
}

void tt_measure_io(struct tt_profile *profile)
{
    struct tt_io_figures io = {0};
    double time = 0;
    bool watched = false;
    for (enum tt_io_layer layer = 0; layer < TT_IO_LAYERS; layer++) {
        double own = own_amount(profile, layer, TELLTALE_ROLE_TIME);
        watched = watched || was_watched(profile, layer);
        time += own;
        io.bytes_read += own_amount(profile, layer, TELLTALE_ROLE_BYTES_IN);
        io.bytes_written += own_amount(profile, layer, TELLTALE_ROLE_BYTES_OUT);
        io.busiest_time = fmax(io.busiest_time, fmin(own, tt_busiest_in(profile, layer).time));
    }
    io.busiest_time = fmin(fmax(io.busiest_time, time / profile->processes),
                           profile->length > 0 ? profile->length : INFINITY);
    io.rate = tt_ratio(io.bytes_read + io.bytes_written, io.busiest_time);
    profile->io = watched ? io : (struct tt_io_figures){NAN, NAN, NAN, NAN};
    profile->time.io = watched ? time : NAN;
    const struct telltale_record *posix = profile->layers[TT_IO_POSIX].total;
    profile->time.io_estimated = posix && profile->layers[TT_IO_MPIIO].total &&
                                 isnan(tt_number(posix, "POSIX_F_TIME_IN_MPI"));
}
