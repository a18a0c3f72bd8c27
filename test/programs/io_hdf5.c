/* Each rank writes 100,000 doubles of one dataset, collectively. */
#include <hdf5.h>
#include <mpi.h>

enum { SHARE = 100000 };

int main(int argc, char **argv)
{
    static double values[SHARE];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    hsize_t share = SHARE, all = share * ranks, first = share * rank;
    hid_t whole = H5Screate_simple(1, &all, NULL), part = H5Screate_simple(1, &share, NULL);
    hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t set =
        H5Dcreate2(file, "values", H5T_NATIVE_DOUBLE, whole, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(whole, H5S_SELECT_SET, &first, NULL, &share, NULL);
    int failed = H5Dwrite(set, H5T_NATIVE_DOUBLE, part, whole, transfer, values) < 0 ||
                 H5Dclose(set) < 0 || H5Fclose(file) < 0;
    MPI_Finalize();
    return failed;
}
