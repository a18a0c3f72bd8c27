/* A program that opens a library which needs its own, newer zlib, as Python's wheels do. This file
 * is also that library (USER), and that zlib (ZLIB). */
#include <dlfcn.h>
#include <stdio.h>

int zlib_novelty(void);

#if defined(ZLIB)
int zlib_novelty(void)
{
    return 42;
}
#elif defined(USER)
int use_zlib(void)
{
    return zlib_novelty();
}
#else
int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
        return puts(dlerror());
    printf("%d\n", ((int (*)(void))dlsym(library, "use_zlib"))());
    return 0;
}
#endif
