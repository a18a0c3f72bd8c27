/* Parses TELLTALE_EXCLUDE into rules, and matches paths against them. */
#include "modules/lib/io/exclusions.h"

#include <telltale/interpose.h>

#include "modules/lib/io/path.h"

#define SYSTEM_FOLDERS                                                                        \
    "/bin,/boot,/dev,/etc,/lib,/lib32,/lib64,/opt,/proc,/run,/sbin,/sys,/usr,/var,-/var/tmp," \
    "-/var/opt/cray/dws/mounts"

struct telltale_setting tt_exclude_setting = {
    .name = "TELLTALE_EXCLUDE",
    .type = TELLTALE_SETTING_PATHS,
    .fallback = SYSTEM_FOLDERS,
    .help = "Folders and endings (*.pyc) of files that are not recorded, or none. "
            "+FOLDER adds to the default, and -FOLDER makes an exception.",
};

enum { MOST_RULES = 128 };

struct rules {
    size_t count;
    struct rule {
        const char *text; /* a folder or an ending, within the setting's text */
        uint32_t length;
        bool is_ending, excludes;
    } list[MOST_RULES];
};

/* New rules are made beside those in force, which other threads may be reading. */
static struct rules first_rules TELLTALE_SET_AT_LOAD, other_rules;
static const struct rules *in_force;
static enum tt_exclusions_change change;
/* By a path's first letter, whether any rule can match it. */
static bool may_match[UINT8_MAX + 1] TELLTALE_SET_AT_LOAD;

struct entry {
    const char *text;
    size_t length;
};

/* Takes the next entry off the list, without the spaces around it. Its length is 0 at the end. */
static struct entry next_entry(const char **list)
{
    while (**list && strchr(", \t", **list))
        ++*list;
    struct entry entry = {.text = *list};
    *list = strchrnul(entry.text, ',');
    entry.length = (size_t)(*list - entry.text);
    while (entry.length && strchr(" \t", entry.text[entry.length - 1]))
        entry.length--;
    return entry;
}

static bool is_none(struct entry entry)
{
    /* Asking the locale costs a page fault, which a folder such as /bin need not cause. */
    return *entry.text != '/' && entry.length == strlen("none") &&
           strncasecmp(entry.text, "none", entry.length) == 0;
}

static bool add_rule(struct rules *rules, struct entry entry)
{
    const char *text = entry.text + (*entry.text == '+' || *entry.text == '-');
    const char *end = entry.text + entry.length;
    bool is_ending = *text == '*';
    if (rules->count == MOST_RULES || (!is_ending && *text != '/'))
        return false;
    text += is_ending;
    if (memchr(text, '*', (size_t)(end - text)))
        return false;
    while (end > text && end[-1] == '/')
        end--;
    if (is_ending || end == text)
        memset(may_match, true, sizeof may_match);
    else
        may_match[(uint8_t)text[1]] = true;
    rules->list[rules->count++] = (struct rule){.text = text,
                                                .length = (uint32_t)(end - text),
                                                .is_ending = is_ending,
                                                .excludes = *entry.text != '-'};
    return true;
}

static void add_rules(struct rules *rules, struct telltale_module *module, const char *list)
{
    for (struct entry entry; (entry = next_entry(&list)).length;)
        if (!is_none(entry) && !add_rule(rules, entry))
            telltale_note(module, "TELLTALE_EXCLUDE: '%.*s' is ignored: %s", (int)entry.length,
                          entry.text,
                          rules->count == MOST_RULES ? "there are too many entries"
                                                     : "give a full path, or an ending like *.pyc");
}

static bool replaces_default(const char *list)
{
    for (struct entry entry; (entry = next_entry(&list)).length;)
        if (*entry.text == '/' || *entry.text == '*' || is_none(entry))
            return true;
    return false;
}

/* Whether `all` has each rule of `some` that excludes, or each that makes an exception. */
static bool has_all(const struct rules *all, const struct rules *some, bool excluding)
{
    for (const struct rule *rule = some->list; rule < some->list + some->count; rule++) {
        bool found = rule->excludes != excluding;
        for (const struct rule *twin = all->list; twin < all->list + all->count && !found; twin++)
            found = twin->excludes == excluding && twin->is_ending == rule->is_ending &&
                    twin->length == rule->length && !memcmp(twin->text, rule->text, rule->length);
        if (!found)
            return false;
    }
    return true;
}

enum tt_exclusions_change tt_exclusions_change(void)
{
    return change;
}

void tt_exclusions_load(struct telltale_module *module)
{
    static const char *loaded;
    const char *list = tt_exclude_setting.text;
    if (list == loaded)
        return;
    loaded = list;
    struct rules *rules = in_force == &first_rules ? &other_rules : &first_rules;
    rules->count = 0;
    if (!replaces_default(list))
        add_rules(rules, module, SYSTEM_FOLDERS);
    add_rules(rules, module, list);
    if (in_force)
        change = has_all(rules, in_force, true) && has_all(in_force, rules, false)
                     ? TT_EXCLUSIONS_MORE
                     : TT_EXCLUSIONS_FEWER;
    __atomic_store_n(&in_force, rules, __ATOMIC_RELEASE);
}

static bool matches(const struct rule *rule, const char *path, size_t length)
{
    if (rule->length > length)
        return false;
    return rule->is_ending ? memcmp(path + length - rule->length, rule->text, rule->length) == 0
                           : tt_path_is_within(path, rule->text, rule->length);
}

/* An ending outranks a folder, a longer rule a shorter one, and a later one an earlier one. */
static bool outranks(const struct rule *later, const struct rule *earlier)
{
    return later->is_ending != earlier->is_ending ? later->is_ending
                                                  : later->length >= earlier->length;
}

bool tt_path_is_excluded(const char *path, size_t length)
{
    if (!may_match[(uint8_t)path[1]])
        return false;
    const struct rule *best = NULL;
    const struct rules *rules = __atomic_load_n(&in_force, __ATOMIC_ACQUIRE);
    for (const struct rule *rule = rules->list; rule < rules->list + rules->count; rule++)
        if (matches(rule, path, length) && (!best || outranks(rule, best)))
            best = rule;
    return best && best->excludes;
}

bool tt_name_is_excluded(const char *name)
{
    return *name == '/' && tt_path_is_excluded(name, strlen(name));
}
