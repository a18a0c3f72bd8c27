/* The kernel describes the event as terms, such as "event=0xcd,umask=0x1,ldlat=3", and says where
 * each term goes, such as "config1:0-15". */
#include "modules/heap/load_event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "modules/lib/system/files.h"

static bool set_term(struct perf_event_attr *attributes, int unit, char *term)
{
    char *name = strsep(&term, "="), path[80], place[80];
    uint64_t value = term ? strtoull(term, NULL, 0) : 1;
    snprintf(path, sizeof path, "format/%s", name);
    tt_file_text(unit, path, place, sizeof place);
    char *bits = place, *word = strsep(&bits, ":");
    __u64 *field = strcmp(word, "config") == 0    ? &attributes->config
                   : strcmp(word, "config1") == 0 ? &attributes->config1
                   : strcmp(word, "config2") == 0 ? &attributes->config2
                                                  : NULL;
    if (!field || !bits)
        return false;
    for (char *range; (range = strsep(&bits, ","));) {
        unsigned long bit = strtoul(range, &range, 10);
        unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;
        for (; bit <= last && bit < 64; bit++, value >>= 1)
            *field |= (value & 1) << bit;
    }
    return value == 0;
}

bool tt_find_load_event(struct perf_event_attr *attributes)
{
    int unit = tt_sysfs_open("bus/event_source/devices/cpu");
    char text[200], *terms = text;
    uint64_t type = 0;
    bool found = tt_file_number(unit, "type", &type) == 0 &&
                 tt_file_text(unit, "events/mem-loads", text, sizeof text) == 0;
    for (char *term; found && (term = strsep(&terms, ","));)
        found = set_term(attributes, unit, term);
    tt_close(unit);
    attributes->type = (uint32_t)type;
    attributes->precise_ip = 2;
    return found;
}
