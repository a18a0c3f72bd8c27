/* One network port: its files, and the two records that they feed. */
#ifndef TT_NET_PORT_H
#define TT_NET_PORT_H

#include "modules/net/fabric.h"

extern struct telltale_module tt_net_module;
extern struct telltale_table tt_net_table;

struct tt_port;

/* Takes the first reading from `folder`, which is `path` below the sysfs root. Returns NULL if
 * the budget is spent. */
struct tt_port *tt_port_create(const struct tt_fabric *fabric, const char *name, int folder,
                               const char *path);
/* Brings the records up to date. A file that cannot be read keeps its value; or, if the reading is
 * `strict`, is unavailable until it can be read again. */
void tt_port_read(struct tt_port *port, bool strict);

#endif
