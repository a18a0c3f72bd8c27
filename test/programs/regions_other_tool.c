/* Another tool that listens to -finstrument-functions. */
#include <stdio.h>

static long entries;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)function;
    (void)call_site;
    entries++;
}

__attribute__((destructor)) static void tell(void)
{
    if (entries)
        printf("the other tool saw %ld\n", entries);
}
