/* Prints why PAPI has switched its perf_event component off, or nothing if it has not. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    fputs(PAPI_get_component_info(PAPI_get_component_index("perf_event"))->disabled_reason, stdout);
    return 0;
}
