#include "logutils/format/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "logutils/format/setting_value.h"
#include "logutils/format/settings_file.h"
#include "logutils/format/words.h"

#define PREFIX "TELLTALE_"

enum { SITE_FILE, USER_FILE, FILES };
enum { MOST_ENTRIES = 512, MOST_ROWS = 256, MOST_COMPLAINTS = 8, LONGEST_COMPLAINT = 320 };

/* The files' paths and texts, one after the other: the pages that stay untouched cost nothing. */
static char texts[FILES * (PATH_MAX + TT_LONGEST_SETTINGS_FILE + 1)];

static struct {
    struct tt_subject (*describe)(void);
    const char *paths[FILES];
    char *unused_text;
    size_t entry_count, row_count, complaint_count;
    const struct telltale_setting *rows[MOST_ROWS];
    struct entry {
        const char *name; /* without the prefix */
        const char *value, *origin;
        const char *rule; /* that it stands under, or NULL */
        bool applies;
    } entries[MOST_ENTRIES];
    char complaints[MOST_COMPLAINTS][LONGEST_COMPLAINT];
} loaded;

void tt_settings_complain(const char *format, ...)
{
    if (loaded.complaint_count == MOST_COMPLAINTS)
        return;
    char *text = loaded.complaints[loaded.complaint_count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, LONGEST_COMPLAINT, format, arguments);
    va_end(arguments);
    for (char *at = text; *at; at++)
        *at = (char)((unsigned char)*at < ' ' ? '?' : *at);
    for (size_t i = 0; i < loaded.complaint_count; i++)
        if (strcmp(loaded.complaints[i], text) == 0)
            return;
    loaded.complaint_count++;
}

const char *tt_settings_complaint(size_t index)
{
    return index < loaded.complaint_count ? loaded.complaints[index] : NULL;
}

const char *tt_settings_file(size_t index)
{
    return index < FILES ? loaded.paths[index] : NULL;
}

/* ---- Files ---- */

static const char *without_prefix(const char *name)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 ? name + strlen(PREFIX) : name;
}

/* By system calls, since the C library's may be Telltale's own wrappers or another tool's. */
static char *read_file(const char *path, bool required)
{
    enum { ROOM = TT_LONGEST_SETTINGS_FILE + 1 };
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        if (required)
            tt_settings_complain("cannot open the settings file %s", path);
        return NULL;
    }
    char *bytes = loaded.unused_text;
    size_t size = 0;
    long got;
    while ((got = syscall(SYS_read, fd, bytes + size, ROOM - size)) > 0)
        size += (size_t)got;
    syscall(SYS_close, fd);
    char *text = got == 0 && size < ROOM ? tt_settings_text(bytes, size) : NULL;
    if (text)
        loaded.unused_text += size + 1;
    else
        tt_settings_complain("%s is not a text file of at most %d KiB", path,
                             TT_LONGEST_SETTINGS_FILE >> 10);
    return text;
}

/* A heading that makes no sense still ends the rule before it, and what follows applies to none. */
static void begin_rule(struct entry *entry, const struct tt_settings_line *line)
{
    entry->rule = tt_same_letters(line->rule, "all", SIZE_MAX) ? NULL : line->rule;
    struct tt_subject subject = entry->rule ? loaded.describe() : (struct tt_subject){0};
    const char *expected = tt_rule_evaluate(line->rule, &subject, &entry->applies);
    if (expected)
        tt_settings_complain("%s, line %u: expected %s; skipping the rule", entry->origin,
                             line->number, expected);
}

static void load_file(size_t index, const char *folder, const char *name, bool required)
{
    if (strlen(folder) + strlen(name) >= PATH_MAX)
        return;
    const char *path = loaded.paths[index] = loaded.unused_text;
    loaded.unused_text = stpcpy(stpcpy(loaded.unused_text, folder), name) + 1;
    char *text = read_file(path, required);
    struct entry entry = {.origin = path, .applies = true};
    for (struct tt_settings_line line = {0}; text && tt_settings_next_line(&text, &line);) {
        if (line.rule) {
            begin_rule(&entry, &line);
        } else if (!line.name) {
            tt_settings_complain("%s, line %u: expected NAME = value", path, line.number);
        } else if (loaded.entry_count == MOST_ENTRIES) {
            tt_settings_complain("%s has more than %d settings", path, MOST_ENTRIES);
        } else {
            entry.name = without_prefix(line.name);
            entry.value = line.value;
            loaded.entries[loaded.entry_count++] = entry;
        }
    }
}

/* A program that runs with another user's rights takes nothing from the one who started it. */
static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void tt_settings_load_for(struct tt_subject (*describe)(void))
{
    loaded.describe = describe;
    loaded.entry_count = loaded.row_count = loaded.complaint_count = 0;
    loaded.paths[SITE_FILE] = loaded.paths[USER_FILE] = NULL;
    loaded.unused_text = texts;
    const char *site = variable(tt_settings.site_config.name);
    load_file(SITE_FILE, site ? site : TT_SYSCONFDIR "/telltale.conf", "", site);
    tt_setting_resolve(&tt_settings.config);
    if (*tt_settings.config.text)
        load_file(USER_FILE, tt_settings.config.text, "", true);
    else if (variable("XDG_CONFIG_HOME"))
        load_file(USER_FILE, variable("XDG_CONFIG_HOME"), "/telltale.conf", false);
    else if (variable("HOME"))
        load_file(USER_FILE, variable("HOME"), "/.config/telltale.conf", false);
    for (size_t i = 0; tt_setting_at(i); i++)
        tt_setting_resolve(tt_setting_at(i));
}

static struct tt_subject no_program(void)
{
    return (struct tt_subject){.ranks = -1};
}

void tt_settings_load(void)
{
    tt_settings_load_for(no_program);
}

/* ---- Rows ---- */

static bool try_value(struct telltale_setting *setting, const char *text, const char *origin)
{
    const char *expected = tt_setting_parse(setting, text, &setting->number);
    setting->text = text;
    setting->origin = origin;
    if (expected)
        tt_settings_complain("%s=%.60s (%s): expected %s%s; using the default", setting->name, text,
                             origin, expected == setting->choices ? "one of " : "", expected);
    return !expected;
}

static void remember(const struct telltale_setting *setting)
{
    size_t i = 0;
    while (i < loaded.row_count && loaded.rows[i] != setting)
        i++;
    if (i == loaded.row_count && i < MOST_ROWS)
        loaded.rows[loaded.row_count++] = setting;
}

void tt_setting_resolve(struct telltale_setting *setting)
{
    remember(setting);
    struct entry chosen = {.value = variable(setting->name), .origin = "environment"};
    for (size_t i = loaded.entry_count; i-- > 0 && !chosen.value;)
        if (loaded.entries[i].applies &&
            strcmp(loaded.entries[i].name, without_prefix(setting->name)) == 0)
            chosen = loaded.entries[i];
    if (!chosen.value || !*chosen.value || !try_value(setting, chosen.value, chosen.origin))
        try_value(setting, setting->fallback ? setting->fallback : "", "default");
}

const char *tt_setting_rule(const struct telltale_setting *setting)
{
    for (size_t i = 0; i < loaded.entry_count; i++)
        if (loaded.entries[i].value == setting->text)
            return loaded.entries[i].rule;
    return NULL;
}

static void report_if_unknown(const char *stem, void (*report)(const char *name, const char *like))
{
    const char *like = NULL;
    for (size_t i = 0; i < loaded.row_count; i++) {
        const char *known = without_prefix(loaded.rows[i]->name);
        if (strcmp(stem, known) == 0)
            return;
        if (!like && tt_is_slip(stem, known))
            like = loaded.rows[i]->name;
    }
    char name[128];
    snprintf(name, sizeof name, PREFIX "%s", stem);
    report(name, like);
}

void tt_settings_unknown(void (*report)(const char *name, const char *like))
{
    for (size_t i = 0; i < loaded.entry_count; i++)
        report_if_unknown(loaded.entries[i].name, report);
    for (char **pair = environ; pair && *pair; pair++) {
        const char *start = without_prefix(*pair);
        char stem[100];
        if (start == *pair)
            continue;
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(start, "="), start);
        report_if_unknown(stem, report);
    }
}
