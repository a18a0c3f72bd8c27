/* Takes many simulated ranks through the runtime's own reduction and encoding, and writes the log.
 *
 *   scale SPOOL RANKS FILES LOG
 *
 * Each rank has the records of the real process whose spool file is given, with its times varied,
 * and FILES files of its own, like one that process wrote. Prints the busiest rank's messages,
 * their bytes, its peak memory and its nanoseconds of work, then the bytes of the digest and the
 * log. */
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/common/format/log_writer.h"
#include "runtime/common/format/run_tables.h"
#include "runtime/common/recovery/spool/spool.h"
#include "runtime/mpi/reduction.h"
#include "test/unit/simulated_comm.h"

enum { RANKS_PER_NODE = 128, RANKS_PER_WRITER = 256 };

static struct tt_set *model, *digest;
static const struct telltale_record *model_file;
static int own_files, group_size;
static struct tt_buffer head, *bodies; /* one for each group */

/* ---- All memory is charged to the running rank ---- */

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void __libc_free(void *);

static void *charge(void *memory, int64_t sign)
{
    simulate_memory(sign * (int64_t)malloc_usable_size(memory));
    return memory;
}

void *malloc(size_t size)
{
    return charge(__libc_malloc(size), 1);
}

void *calloc(size_t count, size_t size)
{
    return charge(__libc_calloc(count, size), 1);
}

void *realloc(void *memory, size_t size)
{
    return charge(__libc_realloc(charge(memory, -1), size), 1);
}

void free(void *memory)
{
    __libc_free(charge(memory, -1));
}

/* ---- A rank ---- */

/* Real times differ in their last digits, and those do not compress. */
static void vary_times(struct telltale_record *record)
{
    TT_EACH_LISTED (column, tt_schema_of(record->schema), TT_TIME_COLUMNS) {
        int64_t *time = &record->values[*column].integer;
        bool duration = record->schema->columns[*column].counter->type == TELLTALE_DURATION;
        if (*time > 0)
            *time += random() % (duration ? *time / 10 + 1 : 1000000);
    }
}

static struct tt_set *records_of(int rank, int ranks)
{
    struct tt_set *set = tt_set_create();
    tt_set_append(set, model);
    tt_run_set_integer(tt_run_record(set), "RUN_RANKS", ranks);
    char name[64];
    struct tt_table *files = tt_set_find_named(set, "POSIX", "files", false);
    for (int i = 0; i < own_files; i++) {
        struct telltale_record file = *model_file;
        snprintf(name, sizeof name, "/scratch/run/rank%d/part%d.dat", rank, i);
        file.name = name;
        tt_table_copy(files, &file);
    }
    snprintf(name, sizeof name, "node%d", rank / RANKS_PER_NODE);
    for (struct tt_table *table = set->tables; table; table = table->next) {
        if (table->schema->public.scope == TELLTALE_SCOPE_NODE && rank % RANKS_PER_NODE)
            table->count = 0;
        for (size_t i = 0; i < table->count; i++) {
            table->records[i]->rank = rank;
            table->records[i]->host = tt_set_text(set, name);
            vary_times(table->records[i]);
        }
    }
    return set;
}

static uint64_t body_size(int ranks)
{
    uint64_t size = 0;
    for (int rank = 0; rank < ranks; rank += group_size)
        size += bodies[rank / group_size].size;
    return size;
}

static void shut_down(struct tt_comm *comm)
{
    struct tt_set *records = records_of(comm->rank, comm->size), *summed = tt_reduce(comm, records);
    struct tt_buffer body = {0};
    tt_gather_group(comm, records, group_size, TT_CODEC_ZLIB, &body);
    if (comm->rank % group_size == 0)
        bodies[comm->rank / group_size] = body;
    digest = comm->rank ? digest : summed;
}

/* ---- The run ---- */

static void read_model(const char *path)
{
    struct stat status;
    struct telltale_error error;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        err(1, "%s", path);
    size_t size = (size_t)status.st_size;
    model =
        tt_spool_records(mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0), size, true, NULL, &error);
    const struct tt_table *files = model ? tt_set_find_named(model, "POSIX", "files", false) : NULL;
    for (size_t i = 0; files && i < files->count; i++)
        if (telltale_record_role(files->records[i], TELLTALE_ROLE_BYTES_OUT) > 0)
            model_file = files->records[i];
    if (!model_file)
        errx(1, "%s: %s", path, model ? "the process wrote no file" : error.message);
}

static void save(const char *path, int ranks)
{
    FILE *log = fopen(path, "w");
    bool sound = log && !head.failed && fwrite(head.data, head.size, 1, log);
    for (struct tt_buffer *body = bodies; sound && (body - bodies) * group_size < ranks; body++)
        sound = !body->failed && fwrite(body->data, body->size, 1, log);
    if (!sound || fclose(log) != 0)
        err(1, "%s", path);
}

int main(int argc, char **argv)
{
    int ranks = argc == 5 ? atoi(argv[2]) : 0;
    if (ranks < 1)
        errx(2, "usage: scale SPOOL RANKS FILES LOG");
    own_files = atoi(argv[3]);
    read_model(argv[1]);
    group_size = tt_group_size(ranks, RANKS_PER_WRITER, records_of(0, ranks)->memory);
    bodies = calloc((size_t)(ranks / group_size + 1), sizeof *bodies);
    struct load most = simulate_comm(ranks, shut_down);
    tt_encode_head(&head, digest, TT_CODEC_ZLIB, body_size(ranks));
    save(argv[4], ranks);
    printf("%ld %ld %ld %ld %zu %lu\n", most.messages, most.bytes, most.memory, most.nanoseconds,
           head.size, head.size + body_size(ranks));
    return 0;
}
