/* Settings files, with their rules and values. */
#include <unistd.h>

#include "runtime/common/settings/settings.h"
#include "test/fuzz/fuzz.h"

static struct tt_subject describe(void)
{
    return (struct tt_subject){.executable = "/apps/bin/simulate", .ranks = 64};
}

static void report(const char *name, const char *like)
{
    touch(name);
    touch(like);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = file_holding(data, size);
    setenv("TELLTALE_SITE_CONFIG", path_of(fd), true);
    /* Or the input could name any other file to be read. */
    setenv("TELLTALE_CONFIG", "/dev/null", true);
    tt_settings_load_for(describe);
    tt_settings_unknown(report);
    const struct telltale_setting *setting;
    for (size_t i = 0; (setting = tt_setting_at(i)); i++) {
        touch(setting->text);
        touch(tt_setting_rule(setting));
        require(!setting->greatest ||
                    (setting->number >= setting->least && setting->number <= setting->greatest),
                "a number is within its limits");
    }
    close(fd);
    return 0;
}
