/* Debian has no static libudev. hwloc does without it when udev_new fails. */
#define ABSENT(name) \
    void *name(void) \
    {                \
        return 0;    \
    }
ABSENT(udev_new)
ABSENT(udev_unref)
ABSENT(udev_device_new_from_subsystem_sysname)
ABSENT(udev_device_get_property_value)
ABSENT(udev_device_unref)
