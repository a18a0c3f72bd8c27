// Writes 110,005 bytes through C++ streams, reads them back, and prints 6.
#include <fstream>
#include <iostream>
#include <mpi.h>
#include <string>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    {
        std::ofstream out("data");
        for (int i = 0; i < 1000; i++)
            out << "123456789" << '\n';
        out << std::string(100000, 'x');
    }
    std::ofstream("data", std::ios::app) << "\nend\n";
    int lines = 0;
    {
        std::ifstream in("data");
        for (std::string line; std::getline(in, line);)
            lines++;
    }
    std::cout << lines << '!' << std::endl;
    return MPI_Finalize();
}
