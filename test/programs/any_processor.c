/* Stands in front of libpfm on a processor that is newer than it. PAPI switches all perf events
 * off unless libpfm names a core PMU, so the kernel's generic one is passed off as such. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <perfmon/pfmlib.h>

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *output)
{
    __typeof__(pfm_get_pmu_info) *real = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
    pfm_err_t result = real(pmu, output);
    if (result == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT)
        output->type = PFM_PMU_TYPE_CORE;
    return result;
}
