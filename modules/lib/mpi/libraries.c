/* Which library a piece of code belongs to: see libraries.h. */
#include "modules/lib/mpi/libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* The loaded segment of code that holds `landmark`. */
struct code {
    uintptr_t landmark, start, size;
};

static struct code library, fortran;

static bool holds(const struct code *code, const void *address)
{
    return (uintptr_t)address - code->start < code->size;
}

static int find_segment(struct dl_phdr_info *object, size_t size, void *wanted)
{
    (void)size;
    struct code *code = wanted;
    for (size_t index = 0; index < object->dlpi_phnum && !code->size; index++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && code->landmark - start < segment->p_memsz) {
            code->start = start;
            code->size = segment->p_memsz;
        }
    }
    return code->size != 0;
}

static void locate(struct code *code, const char *function)
{
    code->landmark = (uintptr_t)telltale_mpi_symbol(function);
    if (code->landmark)
        dl_iterate_phdr(find_segment, code);
}

void tt_mpi_locate_libraries(void)
{
    if (library.size)
        return;
    locate(&library, "PMPI_Comm_rank");
    locate(&fortran, "pmpi_comm_rank_");
}

bool tt_is_in_mpi_library(const void *address)
{
    Dl_info object;
    return holds(&library, address) || !dladdr(address, &object) ||
           strstr(object.dli_fname, "/mca_");
}

bool tt_is_in_fortran_bindings(const void *address)
{
    return holds(&fortran, address) && !holds(&library, address);
}

/* ---- Other tools ---- */

static bool comes_before_telltale(const struct link_map *object)
{
    Dl_info unused;
    struct link_map *ours;
    if (!dladdr1(&library, &unused, (void **)&ours, RTLD_DL_LINKMAP))
        return false;
    do
        object = object->l_next;
    while (object && object != ours);
    return object != NULL;
}

/* The object whose definition of the function the program gets in place of Telltale's, or NULL. */
static const struct link_map *interposer_of(const char *function)
{
    const void *address = dlsym(RTLD_DEFAULT, function);
    dlerror();
    Dl_info unused;
    const ElfW(Sym) * symbol;
    struct link_map *object;
    /* A program that takes a function's address may hold a stub for it, which is no definition. */
    if (!address || holds(&library, address) ||
        !dladdr1(address, &unused, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
        symbol->st_shndx == SHN_UNDEF ||
        !dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    return comes_before_telltale(object) ? object : NULL;
}

/* Whether the object imports or defines a symbol of that name. */
static bool names_symbol(const struct link_map *object, const char *name)
{
    uintptr_t names = 0, size = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* The loader has relocated this address, except where the section is read-only. */
    if (names < object->l_addr)
        names += object->l_addr;
    return names && memmem((const void *)names, size, name, strlen(name) + 1);
}

/* A tool's call of PMPI_Send reaches Telltale if the loader binds it. One that looks the function
 * up with dlsym gets the library's, since Telltale's wrappers are invisible to dlsym. */
static bool passes_calls_on(const struct link_map *tool, const char *function)
{
    char profiled[64];
    snprintf(profiled, sizeof profiled, "P%s", function);
    return names_symbol(tool, profiled) && !interposer_of(profiled);
}

bool tt_mpi_note_if_hidden(struct telltale_module *module, const char *function)
{
    const struct link_map *tool = interposer_of(function);
    if (!tool || passes_calls_on(tool, function))
        return false;
    telltale_note(module,
                  "calls are missing: %s has its own %s, and perhaps more, which pass Telltale by",
                  *tool->l_name ? tool->l_name : "the program", function);
    return true;
}
