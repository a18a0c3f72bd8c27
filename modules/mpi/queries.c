/* Finds the MPI library's query functions, and learns the sizes of its common types. */
#include "modules/mpi/queries.h"

struct tt_queries tt_queries;

int64_t tt_mpi_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    tt_queries.Type_size_x(type, &size);
    return size > 0 ? size : 0;
}

static void learn_type(MPI_Datatype type)
{
    if (type && type != MPI_DATATYPE_NULL)
        *tt_known_type(type) = (struct tt_known_type){type, (int)tt_mpi_ask_size(type)};
}

/* Of two types with the same hash the later one is cached, and the other is queried at each use.
 * Fortran's types are not here, since asking for one is an error in a library built without
 * Fortran. */
static void learn_types(void)
{
    const MPI_Datatype types[] = {
        MPI_UINT64_T, MPI_INT64_T, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_LONG,
        MPI_CHAR,     MPI_FLOAT,   MPI_BYTE,     MPI_INT,           MPI_DOUBLE,
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        learn_type(types[i]);
}

/* A macro in Open MPI, and a variable in MPICH. */
static int *find_unweighted(void)
{
#ifdef MPI_UNWEIGHTED
    return MPI_UNWEIGHTED;
#else
    int *const *variable = telltale_mpi_symbol("MPI_UNWEIGHTED");
    return variable ? *variable : NULL;
#endif
}

#define QUERY_ROW(name) {"PMPI_" #name, (void **)&tt_queries.name},

const char *tt_mpi_find_queries(void)
{
    const struct {
        const char *name;
        void **function;
    } queries[] = {TT_MPI_QUERIES(QUERY_ROW)};

    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        *queries[i].function = telltale_mpi_symbol(queries[i].name);
        if (!*queries[i].function)
            return "the MPI library lacks functions of MPI 3";
    }
    tt_queries.no_op = MPI_NO_OP;
    tt_queries.unweighted = find_unweighted();
    learn_types();
    return NULL;
}
