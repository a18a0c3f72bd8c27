/* The MPI functions that the module itself calls. All are local, and none can fail on the
 * arguments of a call that has just succeeded. */
#ifndef TT_MPI_QUERIES_H
#define TT_MPI_QUERIES_H

#include "modules/lib/mpi/library.h"

#define TT_MPI_QUERIES(X)         \
    X(Type_size_x)                \
    X(Error_class)                \
    X(Comm_rank)                  \
    X(Comm_size)                  \
    X(Comm_remote_size)           \
    X(Comm_test_inter)            \
    X(Topo_test)                  \
    X(Cartdim_get)                \
    X(Cart_shift)                 \
    X(Graph_neighbors_count)      \
    X(Dist_graph_neighbors_count) \
    X(Dist_graph_neighbors)
#define TT_MPI_QUERY_FIELD(name) __typeof__(PMPI_##name) *(name);

enum { TT_KNOWN_TYPE_BITS = 7 };

struct tt_queries {
    /* A cache of the sizes of predefined types. A derived type's handle may be reused. */
    struct tt_known_type {
        MPI_Datatype type;
        int size;
    } known_types[1 << TT_KNOWN_TYPE_BITS];
    MPI_Op no_op;
    int *unweighted;
    TT_MPI_QUERIES(TT_MPI_QUERY_FIELD)
};
extern struct tt_queries tt_queries __attribute__((visibility("hidden")));

/* Fills tt_queries. Returns NULL, or what is missing. */
const char *tt_mpi_find_queries(void);

static inline struct tt_known_type *tt_known_type(MPI_Datatype type)
{
    return &tt_queries.known_types[tt_hash_handle((tt_word)type) >> (64 - TT_KNOWN_TYPE_BITS)];
}

int64_t tt_mpi_ask_size(MPI_Datatype type);

/* The payload of `count` elements. With none, the type may be anything and is left alone. */
static inline int64_t tt_mpi_bytes(int64_t count, MPI_Datatype type)
{
    const struct tt_known_type *known = tt_known_type(type);
    if (TELLTALE_UNLIKELY(known->type != type))
        return count > 0 ? count * tt_mpi_ask_size(type) : 0;
    return count * known->size;
}

#endif
