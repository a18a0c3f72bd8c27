/* A fabric as data: how to recognize its ports, and which file feeds which counter.
 *
 * Each port has a record of the common counters, and one of its fabric's own. To add a fabric,
 * write its rows, name it in TT_FABRICS, and list its table in module.c. */
#ifndef TT_NET_FABRIC_H
#define TT_NET_FABRIC_H

#include <telltale/module.h>

#include "modules/lib/system/counters.h"
#include "modules/lib/system/meter.h"

/* clang-format off */
#define TT_NET_COUNTERS(X) \
    X(fabric, TEXT, "NET_FABRIC", NONE, FIRST, "Kind of network; loopback never leaves the node.", .role = TELLTALE_ROLE_GROUP) \
    X(link_speed, INTEGER, "NET_LINK_SPEED", BYTES_PER_SECOND, SUM, "Rate of the link in each direction.", TT_HEADLINE, TT_LEVEL) \
    X(time, DURATION, "NET_F_TIME", SECONDS, MAX, "Time that the counts cover.", TT_SPAN) \
    X(bytes_sent, INTEGER, "NET_BYTES_SENT", BYTES, SUM, "Bytes sent by the whole node, other jobs included.", .role = TELLTALE_ROLE_BYTES_OUT) \
    X(bytes_received, INTEGER, "NET_BYTES_RECEIVED", BYTES, SUM, "Bytes received by the whole node, other jobs included.", .role = TELLTALE_ROLE_BYTES_IN) \
    X(packets_sent, INTEGER, "NET_PACKETS_SENT", COUNT, SUM, "Packets sent.") \
    X(packets_received, INTEGER, "NET_PACKETS_RECEIVED", COUNT, SUM, "Packets received.") \
    X(errors, INTEGER, "NET_ERRORS", COUNT, SUM, "Damaged or failed packets.") \
    X(drops, INTEGER, "NET_DROPS", COUNT, SUM, "Packets discarded.", TT_HEADLINE) \
    X(retries, INTEGER, "NET_RETRIES", COUNT, SUM, "Times that data had to be sent again.", TT_HEADLINE) \
    X(stalls, INTEGER, "NET_STALLS", COUNT, SUM, "Device ticks in which the network held back data.", TT_HEADLINE)

struct tt_net_record { TT_NET_COUNTERS(TELLTALE_FIELD) };

/* In the order in which they may claim a port. */
#define TT_FABRICS(X) X(loopback) X(ethernet) X(omnipath) X(roce) X(efa) X(infiniband) X(slingshot)
/* clang-format on */

enum { TT_NET_TRAFFIC_CLASSES = 8 };

/* A field of a record, as its column plus one: 0 is no column. */
#define TT_COLUMN(record, field) (offsetof(struct record, field) / sizeof(int64_t) + 1)
#define TT_COMMON(field) .common = TT_COLUMN(tt_net_record, field)
#define TT_STICKS(bits) .kind = {.ceiling = (UINT64_C(1) << (bits)) - 1}
#define TT_WRAPS(bits, per_second) \
    .kind = {.modulus = UINT64_C(1) << (bits), .fastest = (per_second)}

/* A file below a port's folder. A counter is the sum of those of its files that the driver has. */
struct tt_net_source {
    const char *file;      /* a final # stands for each traffic class; NULL ends a list */
    const char *preferred; /* a file to read instead, where it exists */
    uint8_t common, own;   /* the columns that it feeds */
    bool in_words;         /* its unit is the fabric's `word`, and not one byte */
    struct tt_meter_kind kind;
};

/* A folder of sysfs that lists devices. */
struct tt_device_class {
    const char *folder;
    const char *ports;          /* the folder of a device that lists its ports, if it has several */
    bool (*wanted)(int port);   /* whether it is up, and no other port counts its traffic */
    int64_t (*speed)(int port); /* bytes per second, or TELLTALE_UNAVAILABLE */
};

struct tt_fabric {
    const char *name;
    const struct tt_device_class *devices;
    /* It claims a port that has `file`, starting with `content`; with no file, any port. */
    const char *file, *content;
    int word; /* in bytes */
    const struct tt_net_source *shared_sources, *sources;
    struct telltale_table table; /* its own counters, if it has any */
};

#define TT_FABRIC_TABLE(name_, counters_)                                                \
    .name = (name_), .table = {.name = (name_),                                          \
                               .help = "The fabric's own counters, for the whole node.", \
                               TELLTALE_COUNTERS(counters_),                             \
                               .scope = TELLTALE_SCOPE_NODE}

#define TT_DECLARE_FABRIC(name) extern struct tt_fabric tt_##name##_fabric;
TT_FABRICS(TT_DECLARE_FABRIC)

/* The speed that a file gives in Mb/s, in bytes per second; or TELLTALE_UNAVAILABLE. */
int64_t tt_net_megabits(int port, const char *file);

#endif
