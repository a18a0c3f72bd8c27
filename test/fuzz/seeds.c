/* Writes the seeds that are in our own formats into the working directory's folders. The
 * arguments are Darshan logs, of which it makes more logs. */
#include <fcntl.h>

#include "logutils/commands/convert/log_copy.h"
#include "runtime/common/format/log_writer.h"
#include "runtime/common/format/run_tables.h"
#include "runtime/common/format/section.h"
#include "runtime/common/merge/digest.h"
#include "runtime/common/recovery/part/packing.h"
#include "test/fuzz/fuzz.h"
#include "test/unit/records.h"

/* Frees the bytes. */
static void save(const char *path, struct tt_buffer *bytes)
{
    FILE *file = fopen(path, "w");
    require(file && fwrite(bytes->data, bytes->size, 1, file) && fclose(file) == 0,
            "a seed is written");
    tt_buffer_free(bytes);
}

static struct file some_file(int number)
{
    return (struct file){.bytes = 100 * number,
                         .time = 5 + number,
                         .real = 0.5,
                         .longest = number,
                         .first_time = 1000 + number,
                         .top = {8, 4 + number},
                         .counts = {3, 1},
                         .bins = {1, 0, number},
                         .start = 1000 * number,
                         .width = 100 << number};
}

/* ---- Sections and logs ---- */

static struct tt_set *some_records(void)
{
    struct tt_set *set = tt_set_create();
    for (int i = 0; i < 6; i++)
        add_file(set, i / 3, i % 3 ? i % 2 ? "/m/b" : "/m/c" : "/m/a", some_file(i))->host =
            tt_set_text(set, "node");
    return set;
}

static void save_sections(void)
{
    struct tt_buffer bytes = {0};
    struct tt_set *records = some_records();
    tt_put_set(&bytes, records);
    save("sections/records", &bytes);
    tt_set_destroy(records);
}

static void save_log(const char *path, const struct tt_set *digest, const struct tt_set *records,
                     enum tt_codec codec)
{
    struct tt_buffer log = {0}, body = {0};
    tt_encode_body(&body, records, codec);
    tt_encode_head(&log, digest, codec, body.size);
    tt_put_bytes(&log, body.data, body.size);
    save(path, &log);
    tt_buffer_free(&body);
}

static void save_logs(const struct tt_buffer *image)
{
    struct tt_set *records = tt_spool_records(image->data, image->size, true, NULL, NULL);
    require(records, "the spool seed is sound");
    struct tt_set *digest = tt_digest_create(records, 0);
    save_log("log/none", digest, records, TT_CODEC_NONE);
    save_log("log/zlib", digest, records, TT_CODEC_ZLIB);
    tt_set_destroy(digest);
    tt_set_destroy(records);
}

static void save_converted(const char *source)
{
    char path[256];
    snprintf(path, sizeof path, "log/%s", basename(source));
    struct telltale_log *log = telltale_log_open(source, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    require(log && tt_copy_log(log, fd, TT_CODEC_NONE, NULL, NULL), "a seed is converted");
    close(fd);
    telltale_log_close(log);
}

/* ---- Spool files ---- */

/* `start` begins with a struct tt_entry. Returns the entry's offset. */
static telltale_name add_entry(struct tt_buffer *image, struct tt_entry *start, size_t start_size,
                               const void *rest, size_t rest_size)
{
    size_t offset = image->size;
    start->size = (uint32_t)(start_size + rest_size + 7) & ~7U;
    uint8_t *entry = memset(tt_buffer_extend(image, start->size), 0, start->size);
    memcpy(mempcpy(entry, start, start_size), rest, rest_size);
    return (telltale_name)offset;
}

static telltale_name add_name(struct tt_buffer *image, const char *text, telltale_name parent)
{
    struct tt_name_entry name = {{.kind = TT_ENTRY_NAME}, .parent = parent};
    return add_entry(image, &name.entry, sizeof name, text, strlen(text) + 1);
}

static void add_table(struct tt_buffer *image, uint16_t number, struct tt_schema *schema)
{
    struct tt_table_entry table = {{.kind = TT_ENTRY_TABLE, .table = number},
                                   (uint32_t)schema->stored_size};
    add_entry(image, &table.entry, sizeof table, schema->stored, schema->stored_size);
}

static void add_record(struct tt_buffer *image, uint16_t table, telltale_name name,
                       const void *values, size_t size)
{
    struct tt_record_entry record = {{.kind = TT_ENTRY_RECORD, .table = table}, .name = name};
    add_entry(image, &record.entry, sizeof record, values, size);
}

static struct tt_buffer some_image(void)
{
    enum { RUN, PROCESSES, MODULES, INSIDE, FILES };
    const struct telltale_table *tables[] = {&tt_run_table, &tt_process_table, &tt_module_table,
                                             &tt_inside_table};
    const struct tt_spool_header header = {TT_SPOOL_MAGIC,
                                           TT_SPOOL_VERSION,
                                           sizeof header,
                                           .anchor_time = 1700000000000000000,
                                           .nanoseconds_per_tick = 0.4,
                                           .last_tick = 9000,
                                           .launch = "0123456789abcdef0123456789abcdef",
                                           .host = "node"};
    struct tt_buffer image = {0};
    tt_put_bytes(&image, &header, sizeof header);
    for (uint16_t table = RUN; table < FILES; table++) {
        struct tt_schema *schema =
            tt_schema_create(TT_RUN_MODULE, TT_RUN_VERSION, tables[table], NULL);
        add_table(&image, table, schema);
        tt_schema_release(schema);
    }
    add_table(&image, FILES, file_schema());

    telltale_name run = add_name(&image, "run", 0), test = add_name(&image, "TEST", 0);
    telltale_name nested = add_name(&image, "inner", test);
    const struct tt_run_record identity = {.command = test, .start = 1, .ranks = 2};
    const struct tt_process_record process = {.pid = 7, .start = 1};
    const struct tt_module_record module = {.on = 1};
    add_record(&image, RUN, run, &identity, sizeof identity);
    add_record(&image, PROCESSES, test, &process, sizeof process);
    add_record(&image, MODULES, test, &module, sizeof module);
    for (int i = 0; i < 3; i++) {
        struct file file = some_file(i);
        add_record(&image, FILES, i ? nested : test, &file, sizeof file);
    }
    struct tt_thread_entry thread = {{.kind = TT_ENTRY_THREAD}, {{1, 8000, test, 0}}};
    add_entry(&image, &thread.entry, sizeof thread, "", 0);
    return image;
}

static void save_part(const struct tt_buffer *image)
{
    struct tt_node_part part = {0};
    struct tt_packing packing = {.part = &part};
    struct tt_buffer bytes = {0};
    const struct tt_image both = {.bytes = *image, .logged = *image};
    require(tt_pack(&packing, &both, NULL) && tt_pack(&packing, &both, NULL) &&
                tt_packing_finish(&packing, NULL),
            "the spool seed is packed");
    tt_part_store(&bytes, &part);
    save("spool/part", &bytes);
    tt_part_free(&part);
}

static void save_piece(const struct tt_buffer *image)
{
    struct tt_buffer piece = {0};
    tt_put_text(&piece, "TTPIECE1"); /* its terminator says that the image was a file */
    tt_put_varint(&piece, image->size);
    tt_put_varint(&piece, image->size);
    tt_put_bytes(&piece, image->data, image->size);
    save("spool/piece", &piece);
}

int main(int count, char **arguments)
{
    struct tt_buffer image = some_image();
    for (int i = 1; i < count; i++)
        save_converted(arguments[i]);
    save_sections();
    save_logs(&image);
    save_part(&image);
    save_piece(&image);
    save("spool/image", &image);
    return 0;
}
