/* Turns the peer of a call into a rank of MPI_COMM_WORLD, without sending a message. */
#ifndef TT_PEERS_WORLD_H
#define TT_PEERS_WORLD_H

#include <telltale/module.h>

enum {
    TT_PEER_OUTSIDE = -1, /* a process of another launch, or of a program that has no world */
    TT_PEER_UNKNOWN = -2, /* there was no room to remember a persistent request's peer */
};

/* Returns NULL, or what is missing. The module pays for `most_routes` remembered answers. */
const char *tt_world_start(struct telltale_module *module, size_t most_routes);
/* For an event that has a peer. */
int tt_world_rank(const struct telltale_call *call);
/* Any handle of a communicator or window may now stand for another. */
void tt_world_forget(void);

#endif
