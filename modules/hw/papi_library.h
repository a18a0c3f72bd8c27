/* A private copy of PAPI, whichever release the machine has.
 *
 * papi.h ties a program to one minor release, so it is not used. What is declared here is the
 * same in all releases from 5.0 to 7. */
#ifndef TT_HW_PAPI_LIBRARY_H
#define TT_HW_PAPI_LIBRARY_H

#include <telltale/module.h>

enum {
    TT_PAPI_OK = 0,
    TT_PAPI_NO_SET = -1,
    TT_PAPI_OPTION_INHERIT = 28,
    TT_PAPI_NATIVE_EVENTS = 0x40000000,
    TT_PAPI_NEXT_EVENT = 0,
    TT_PAPI_FIRST_EVENT = 1,
    TT_PAPI_DOUBLE = 2,   /* a data type */
    TT_PAPI_ABSOLUTE = 1, /* a value type */
};

/* The start of PAPI_event_info_t, and room for the rest, which grows. */
struct tt_papi_event_info {
    unsigned code;
    char symbol[1024], short_description[64], long_description[1024];
    int component;
    char units[64];
    int location, data_type, value_type;
    char rest[64 * 1024];
};

/* The start of PAPI_component_info_t. */
struct tt_papi_component {
    char name[128], short_name[64], description[128], versions[3][64], disabled_reason[128];
};

/* X(result, name without PAPI_, parameters...)
 *
 * PAPI_multiplex_init and PAPI_shutdown must not be called: both cancel the process's ITIMER_PROF,
 * whoever set it, and the second also has SIGPROF ignored. The kernel's multiplexing needs neither.
 */
/* clang-format off */
#define TT_PAPI_FUNCTIONS(X) \
    X(int, library_init, int version) \
    X(const char *, strerror, int error) \
    X(int, get_component_index, const char *name) \
    X(const struct tt_papi_component *, get_component_info, int component) \
    X(int, enum_cmp_event, int *code, int step, int component) \
    X(int, event_name_to_code, const char *name, int *code) \
    X(int, get_event_component, int code) \
    X(int, get_event_info, int code, struct tt_papi_event_info *info) \
    X(int, create_eventset, int *set) \
    X(int, assign_eventset_component, int set, int component) \
    X(int, set_opt, int option, void *value) \
    X(int, set_multiplex, int set) \
    X(int, add_event, int set, int code) \
    X(int, remove_event, int set, int code) \
    X(int, start, int set) \
    X(int, read, int set, long long *values) \
    X(int, stop, int set, long long *values)
/* clang-format on */

#define TT_PAPI_POINTER(result, name, ...) result (*name)(__VA_ARGS__);
extern struct tt_papi {
    TT_PAPI_FUNCTIONS(TT_PAPI_POINTER)
} tt_papi;

extern struct telltale_setting tt_papi_path;

/* Loads and initializes it, and fills tt_papi. Returns NULL, or why that failed. */
const char *tt_papi_load(void);

#endif
