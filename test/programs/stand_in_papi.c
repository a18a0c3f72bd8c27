/* A PAPI library of the version RELEASE, with two GPUs, and with the bad habits of real ones.
 * It takes its structures and constants from the real header. */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROCESSOR, NVML, UNCORE, COMPONENTS };
enum habit { WORKS, CANNOT_ADD, CANNOT_START };

static const struct {
    const char *name;
    int component;
    long long first, later; /* its first reading, and all others */
    enum habit habit;
} events[] = {
    {"PAPI_DP_OPS", PROCESSOR, .habit = CANNOT_ADD},
    {"PAPI_SP_OPS", PROCESSOR, .habit = CANNOT_START},
    {"PAPI_FP_OPS", PROCESSOR, 0, 5000},
    {"PAPI_L1_DCM", PROCESSOR, 0, 30000},
    {"PAPI_L3_TCM", PROCESSOR, 0, 1000},
    {"nvml:::H100:device_0:gpu_utilization", NVML, 80, 80},
    {"nvml:::H100:device_0:total_energy_consumption", NVML, 900000, 907000},
    {"nvml:::H100:device_0:power", NVML, 300000, 300000},
    {"nvml:::H100:device_1:gpu_utilization", NVML, 20, 20},
    {"nvml:::H100:device_1:total_energy_consumption", NVML, 500000, 501500},
    {"nvml:::H100:device_1:power", NVML, 100000, 100000},
    {"skx_unc_imc0::UNC_M_CAS_COUNT:ALL:cpu=0", UNCORE, 0, 200},
};
enum { EVENTS = sizeof events / sizeof *events };

static PAPI_component_info_t components[COMPONENTS] = {
    {.name = "perf_event"}, {.name = "nvml"}, {.name = "perf_event_uncore"}};

static struct {
    int component, size, readings, members[EVENTS];
} sets[COMPONENTS];
static int set_count, destroyed;

/* The libraries of GPUs tear themselves down in their destructors. */
static __attribute__((destructor)) void destroy(void)
{
    destroyed = 1;
}

static int index_of(int code)
{
    return code & ~PAPI_NATIVE_MASK;
}

int PAPI_library_init(int version)
{
    if (version != RELEASE)
        return PAPI_EINVAL;
    fputs("a warning from PAPI\n", stderr);
    puts("a greeting from PAPI");
    fflush(stdout);
    setenv("WORKLOAD_VARIABLE", "PAPI's", 1);
    pthread_key_t key;
    for (int count = 0; count < 40 && pthread_key_create(&key, NULL) == 0; count++)
        pthread_setspecific(key, components);
    return version;
}

char *PAPI_strerror(int error)
{
    return error == PAPI_ECNFLCT ? "conflict" : "no event";
}

int PAPI_get_component_index(const char *name)
{
    for (int index = 0; index < COMPONENTS; index++)
        if (!strcmp(components[index].name, name))
            return index;
    return PAPI_ENOCMP;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    return &components[component];
}

int PAPI_enum_cmp_event(int *code, int step, int component)
{
    for (int index = step == PAPI_ENUM_FIRST ? 0 : index_of(*code) + 1; index < EVENTS; index++) {
        if (events[index].component == component) {
            *code = index | PAPI_NATIVE_MASK;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (int index = 0; index < EVENTS; index++) {
        if (!strcmp(events[index].name, name)) {
            *code = index | PAPI_NATIVE_MASK;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_get_event_component(int code)
{
    return events[index_of(code)].component;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    memset(info, 1, sizeof *info);
    strcpy(info->symbol, events[index_of(code)].name);
    info->data_type = PAPI_DATATYPE_INT64;
    info->value_type = PAPI_VALUETYPE_RUNNING_SUM;
    return PAPI_OK;
}

int PAPI_create_eventset(int *set)
{
    if (*set != PAPI_NULL)
        return PAPI_EINVAL;
    *set = set_count++;
    return PAPI_OK;
}

int PAPI_assign_eventset_component(int set, int component)
{
    sets[set].component = component;
    return PAPI_OK;
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_INHERIT || value->inherit.inherit != PAPI_INHERIT_ALL)
        abort();
    return PAPI_OK;
}

/* For any other component, the real one would install a signal handler. */
int PAPI_set_multiplex(int set)
{
    if (sets[set].component != PROCESSOR)
        abort();
    return PAPI_OK;
}

int PAPI_add_event(int set, int code)
{
    if (events[index_of(code)].habit == CANNOT_ADD)
        return PAPI_ENOEVNT;
    sets[set].members[sets[set].size++] = index_of(code);
    return PAPI_OK;
}

int PAPI_remove_event(int set, int code)
{
    if (sets[set].members[--sets[set].size] != index_of(code))
        abort();
    return PAPI_OK;
}

int PAPI_start(int set)
{
    for (int member = 0; member < sets[set].size; member++)
        if (events[sets[set].members[member]].habit == CANNOT_START)
            return PAPI_ECNFLCT;
    sets[set].readings = 0;
    return PAPI_OK;
}

int PAPI_read(int set, long long *values)
{
    if (destroyed && sets[set].component == NVML)
        abort();
    for (int member = 0; member < sets[set].size; member++) {
        int index = sets[set].members[member];
        values[member] = sets[set].readings ? events[index].later : events[index].first;
    }
    sets[set].readings++;
    return PAPI_OK;
}

int PAPI_stop(int set, long long *values)
{
    return PAPI_read(set, values);
}
