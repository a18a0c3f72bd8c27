// Regions in C++, one of them ended by an exception.
#include <mpi.h>
#include <string>

#include <telltale/annotate.h>

static void step()
{
    const std::string name = "step";
    TELLTALE_REGION(name.c_str());
    throw 1;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    telltale_begin("loop");
    for (int i = 0; i < 3; i++) {
        try {
            step();
        } catch (int) {
        }
    }
    telltale_end("loop");
    MPI_Finalize();
}
