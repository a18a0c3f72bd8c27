#include "logutils/views/paths/binary.h"

#ifdef TT_HAVE_LIBDW

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct function {
    uint64_t start, size;
    const char *name;
};

struct tt_binary {
    Dwfl *session;
    Dwfl_Module *module;
    struct function *functions; /* in order of address; elfutils would search them one by one */
    size_t function_count;
};

/* ---- Symbols ---- */

/* Of several names for one function, the plainest comes last. */
static int by_address(const void *left, const void *right)
{
    const struct function *one = left, *other = right;
    if (one->start != other->start)
        return one->start > other->start ? 1 : -1;
    int longer = (int)strcspn(other->name, "@") - (int)strcspn(one->name, "@");
    return longer ? longer : strcmp(other->name, one->name);
}

static bool list_functions(struct tt_binary *binary)
{
    int count = dwfl_module_getsymtab(binary->module);
    binary->functions = calloc(count > 0 ? (size_t)count : 1, sizeof *binary->functions);
    if (!binary->functions)
        return false;
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(binary->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size)
            binary->functions[binary->function_count++] =
                (struct function){start, symbol.st_size, name};
    }
    qsort(binary->functions, binary->function_count, sizeof *binary->functions, by_address);
    return true;
}

static const char *symbol_at(const struct tt_binary *binary, uint64_t address)
{
    size_t after = 0;
    for (size_t end = binary->function_count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (binary->functions[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    /* In a stripped file, the nearest symbol is often another function's. */
    const struct function *nearest = after ? &binary->functions[after - 1] : NULL;
    return nearest && address - nearest->start < nearest->size ? nearest->name : NULL;
}

/* ---- Opening ---- */

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int size = dwfl_module_build_id(module, &bytes, &address);
    for (int i = 0; i < size; i++, wanted += 2) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", bytes[i]);
        if (strncmp(wanted, digits, 2) != 0)
            return false;
    }
    return !*wanted;
}

static const char *load(struct tt_binary *binary, const char *path, const char *build_id)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    /* The path comes from a log, so it may name a device or a pipe. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is not a regular file";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    binary->session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(binary->session, path, path, descriptor, 0, true);
    if (!binary->module) {
        close(descriptor);
        return dwfl_errmsg(-1);
    }
    dwfl_report_end(binary->session, NULL, NULL);
    if (build_id && !has_build_id(binary->module, build_id))
        return "it has been rebuilt since the run (its build id differs)";
    return list_functions(binary) ? NULL : strerror(ENOMEM);
}

struct tt_binary *tt_binary_open(const char *path, const char *build_id, const char **why)
{
    struct tt_binary *binary = calloc(1, sizeof *binary);
    *why = binary ? load(binary, path, build_id) : strerror(ENOMEM);
    if (!*why)
        return binary;
    tt_binary_close(binary);
    return NULL;
}

void tt_binary_close(struct tt_binary *binary)
{
    if (!binary)
        return;
    dwfl_end(binary->session);
    free(binary->functions);
    free(binary);
}

/* ---- Source locations ---- */

/* The index of addresses is optional, and Clang leaves it out. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static const char *inlined_name(Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_diename(scope);
}

static void set_call_site(struct tt_source_location *location, Dwarf_Die *unit, Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    bool known = dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) == 0 &&
                 dwarf_getsrcfiles(unit, &files, NULL) == 0;
    dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &line);
    location->file = known ? dwarf_filesrc(files, file, NULL, NULL) : NULL;
    location->line = (int)line;
}

/* Steps to the entry within `scope` that holds the address. Namespaces have no addresses. */
static bool descend(Dwarf_Die *scope, Dwarf_Addr address, unsigned patience)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        Dwarf_Die inner = child;
        bool container =
            dwarf_tag(&child) == DW_TAG_namespace || dwarf_tag(&child) == DW_TAG_module;
        if (container ? patience && descend(&inner, address, patience - 1)
                      : dwarf_haspc(&child, address) > 0) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

size_t tt_binary_locations(struct tt_binary *binary, uint64_t address,
                           struct tt_source_location *locations, size_t most)
{
    enum { DEEPEST_NAMESPACE = 16 };
    struct tt_source_location *location = locations;
    *location = (struct tt_source_location){.function = symbol_at(binary, address)};
    Dwarf_Addr bias;
    Dwarf_Die *unit = unit_at(binary->module, address, &bias);
    if (!unit)
        return 1;
    for (Dwarf_Die scope = *unit; descend(&scope, address - bias, DEEPEST_NAMESPACE);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        set_call_site(location, unit, &scope);
        if (location + 1 == locations + most)
            return most;
        *++location = (struct tt_source_location){.function = inlined_name(&scope)};
    }
    Dwarf_Line *line = dwarf_getsrc_die(unit, address - bias);
    location->file = dwarf_linesrc(line, NULL, NULL);
    dwarf_lineno(line, &location->line);
    return (size_t)(location - locations) + 1;
}

#else

struct tt_binary *tt_binary_open(const char *path, const char *build_id, const char **why)
{
    (void)path, (void)build_id;
    *why = "this telltale was built without elfutils";
    return NULL;
}

void tt_binary_close(struct tt_binary *binary)
{
    (void)binary;
}

size_t tt_binary_locations(struct tt_binary *binary, uint64_t address,
                           struct tt_source_location *locations, size_t most)
{
    (void)binary, (void)address, (void)most;
    *locations = (struct tt_source_location){0};
    return 1;
}

#endif
