#include "runtime/core/loaded_objects.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <telltale/interpose.h>

#include "runtime/common/base/elf_note.h"

struct search {
    const char *name;
    const void *address;
    size_t limit, size;
    bool past_us, lenient;
    const void *found;
};

/* The objects up to the C library, which are never unloaded. They are searched without the loader's
 * lock, which stays taken for ever in the child of a fork if another thread held it. */
static struct dl_phdr_info lasting[256];
static size_t lasting_count;

static const void *address_in(const struct dl_phdr_info *object, ElfW(Addr) address)
{
    return (const void *)(object->dlpi_addr + address);
}

static bool holds(const struct dl_phdr_info *object, const void *address)
{
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
            return true;
    return false;
}

static const ElfW(Dyn) * dynamic_entry(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type != PT_DYNAMIC)
            continue;
        for (const ElfW(Dyn) *entry = address_in(object, part->p_vaddr); entry->d_tag; entry++)
            if (entry->d_tag == tag)
                return entry;
    }
    return NULL;
}

/* The loader has relocated these addresses, except where the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = dynamic_entry(object, tag);
    if (!entry)
        return NULL;
    const void *table = (const void *)entry->d_un.d_ptr;
    return holds(object, table) ? table : address_in(object, entry->d_un.d_ptr);
}

/* ---- Functions ---- */

static const ElfW(Sym) * find_symbol(const struct dl_phdr_info *object, const uint32_t *table,
                                     const char *name, bool any_version)
{
    enum { NOT_THE_DEFAULT_VERSION = 0x8000 };
    uint32_t hash = 5381, bucket_count = table[0], first = table[1], filter_words = table[2];
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    const uint32_t *buckets = table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *table);
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    for (; index && index >= first; index++) {
        uint32_t link = buckets[bucket_count + index - first];
        if ((link | 1) == (hash | 1)) {
            const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_table(object, DT_SYMTAB) + index;
            const ElfW(Versym) *versions = dynamic_table(object, DT_VERSYM);
            if (symbol->st_shndx != SHN_UNDEF &&
                (any_version || !(versions && versions[index] & NOT_THE_DEFAULT_VERSION)) &&
                strcmp((const char *)dynamic_table(object, DT_STRTAB) + symbol->st_name, name) == 0)
                return symbol;
        }
        if (link & 1)
            break;
    }
    return NULL;
}

static int look_for_function(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (search->limit-- == 0)
        return 1;
    if (!search->past_us) {
        search->past_us =
            holds(object, search->address ? search->address : (void *)look_for_function);
        return 0;
    }
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
    const ElfW(Sym) *symbol = table ? find_symbol(object, table, search->name, false) : NULL;
    /* glibc 2.33 keeps __xstat and its kin only for the old programs that call them. */
    if (!symbol && table && holds(object, (const void *)gnu_get_libc_version))
        symbol = find_symbol(object, table, search->name, true);
    if (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        search->found = address_in(object, symbol->st_value);
    return search->lenient ? search->found != NULL : symbol || !table;
}

/* Returns whether that has settled the search. */
static bool search_lasting(struct search *search)
{
    for (size_t i = 0; i < __atomic_load_n(&lasting_count, __ATOMIC_ACQUIRE); i++)
        if (look_for_function(&lasting[i], sizeof *lasting, search))
            return true;
    return false;
}

void *tt_function_after_us(const char *name, size_t limit)
{
    struct search quick = {.name = name, .limit = limit}, search = quick;
    if (search_lasting(&quick))
        return (void *)quick.found;
    if (telltale_has_tls())
        dl_iterate_phdr(look_for_function, &search);
    return (void *)search.found;
}

void *tt_function_after(const void *address, const char *name)
{
    struct search search = {.name = name, .address = address, .limit = SIZE_MAX, .lenient = true};
    dl_iterate_phdr(look_for_function, &search);
    return (void *)search.found;
}

void *tt_function_without_loader(const char *name)
{
    struct search search = {.name = name, .limit = SIZE_MAX, .lenient = true};
    if (!search_lasting(&search) && !search.past_us) {
        search.past_us = true; /* the runtime comes after the C library */
        search_lasting(&search);
    }
    return (void *)search.found;
}

static int count_object(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    size_t index = (*(size_t *)count)++;
    if (!lasting_count && index < sizeof lasting / sizeof *lasting) {
        lasting[index] = (struct dl_phdr_info){.dlpi_addr = object->dlpi_addr,
                                               .dlpi_phdr = object->dlpi_phdr,
                                               .dlpi_phnum = object->dlpi_phnum};
        if (holds(object, (const void *)gnu_get_libc_version))
            __atomic_store_n(&lasting_count, index + 1, __ATOMIC_RELEASE);
    }
    return 0;
}

size_t tt_object_count(void)
{
    size_t count = 0;
    dl_iterate_phdr(count_object, &count);
    return count;
}

/* The symbols that the hash table leaves out come first, and are the imports. */
static int look_for_import(struct dl_phdr_info *object, size_t size, void *is_wanted)
{
    (void)size;
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (uint32_t i = 1; table && i < table[1]; i++)
        if (symbols[i].st_shndx == SHN_UNDEF &&
            ((bool (*)(const char *))is_wanted)(names + symbols[i].st_name))
            return 1;
    return 0;
}

bool tt_any_library_imports(bool (*is_wanted)(const char *name))
{
    return dl_iterate_phdr(look_for_import, (void *)is_wanted);
}

/* ---- The runtime's own object ---- */

static int look_for_self(struct dl_phdr_info *object, size_t size, void *own)
{
    (void)size;
    if (!holds(object, (const void *)look_for_self))
        return 0;
    *(struct dl_phdr_info *)own = (struct dl_phdr_info){.dlpi_addr = object->dlpi_addr,
                                                        .dlpi_name = object->dlpi_name,
                                                        .dlpi_phdr = object->dlpi_phdr,
                                                        .dlpi_phnum = object->dlpi_phnum};
    return 1;
}

/* It has no segments if the runtime is part of the program, whose memory is not Telltale's. */
static struct dl_phdr_info own_library(void)
{
    struct dl_phdr_info own = {0};
    dl_iterate_phdr(look_for_self, &own);
    return (uintptr_t)own.dlpi_phdr == getauxval(AT_PHDR) ? (struct dl_phdr_info){0} : own;
}

const char *tt_own_library_path(void)
{
    return own_library().dlpi_name;
}

void tt_visit_own_variables(void (*visit)(const void *memory, size_t size))
{
    struct dl_phdr_info own = own_library();
    for (size_t i = 0; i < own.dlpi_phnum; i++)
        if (own.dlpi_phdr[i].p_type == PT_LOAD && own.dlpi_phdr[i].p_flags & PF_W)
            visit(address_in(&own, own.dlpi_phdr[i].p_vaddr), own.dlpi_phdr[i].p_memsz);
}

/* As the loader does, it leaves out a last page that is also for variables. */
static bool protect_relocated(const struct dl_phdr_info *object, int protection)
{
    uintptr_t page = getauxval(AT_PAGESZ);
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        uintptr_t start = (uintptr_t)address_in(object, object->dlpi_phdr[i].p_vaddr);
        uintptr_t end = (start + object->dlpi_phdr[i].p_memsz) & -page;
        if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO)
            return syscall(SYS_mprotect, start & -page, end - (start & -page), protection) == 0;
    }
    return true;
}

static void rebind(const struct dl_phdr_info *object, ElfW(Sxword) table, ElfW(Sxword) size,
                   void *(*choose)(const char *name))
{
    const ElfW(Rela) *relocations = dynamic_table(object, table);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = relocations ? dynamic_entry(object, size)->d_un.d_val / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        bool is_call = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx == SHN_UNDEF;
        void *function = is_call ? choose(names + symbol->st_name) : NULL;
        if (function)
            *(void **)address_in(object, relocations[i].r_offset) = function;
    }
}

void tt_rebind_own_calls(void *(*choose)(const char *name))
{
    struct dl_phdr_info own = own_library();
    if (!own.dlpi_phnum || !protect_relocated(&own, PROT_READ | PROT_WRITE))
        return;
    rebind(&own, DT_JMPREL, DT_PLTRELSZ, choose);
    rebind(&own, DT_RELA, DT_RELASZ, choose);
    protect_relocated(&own, PROT_READ);
}

/* ---- Names and notes ---- */

static int look_for_soname(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (!holds(object, search->address))
        return 0;
    const ElfW(Dyn) *soname = dynamic_entry(object, DT_SONAME);
    if (soname)
        search->found = (const char *)dynamic_table(object, DT_STRTAB) + soname->d_un.d_val;
    return 1;
}

const char *tt_soname_at(const void *address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(look_for_soname, &search);
    return search.found;
}

static const void *note_of(const struct dl_phdr_info *object, const char *owner, uint32_t type,
                           size_t *size)
{
    const void *found = NULL;
    for (const ElfW(Phdr) *part = object->dlpi_phdr;
         part < object->dlpi_phdr + object->dlpi_phnum && !found; part++)
        if (part->p_type == PT_NOTE && holds(object, address_in(object, part->p_vaddr)))
            found = tt_find_note(part, address_in(object, part->p_vaddr), owner, type, size);
    return found;
}

static int look_for_build_id(struct dl_phdr_info *program, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    search->found = note_of(program, "GNU", NT_GNU_BUILD_ID, &search->size);
    return 1;
}

const uint8_t *tt_program_build_id(size_t *size)
{
    struct search search = {0};
    dl_iterate_phdr(look_for_build_id, &search);
    *size = search.size;
    return search.found;
}

static const struct {
    ElfW(Nhdr) header;
    _Alignas(4) char owner[sizeof TT_ELF_NOTE_OWNER];
    _Alignas(4) char mpi_library[sizeof TT_MPI_SONAME];
} mark __attribute__((used, section(".note.telltale"), aligned(4))) = {
    {sizeof TT_ELF_NOTE_OWNER, sizeof TT_MPI_SONAME, TT_ELF_NOTE_TYPE},
    TT_ELF_NOTE_OWNER,
    TT_MPI_SONAME};

static int look_for_mark(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (holds(object, &mark))
        return 1;
    search->found = note_of(object, TT_ELF_NOTE_OWNER, TT_ELF_NOTE_TYPE, &search->size);
    return search->found != NULL;
}

bool tt_another_runtime_is_first(void)
{
    struct search search = {0};
    dl_iterate_phdr(look_for_mark, &search);
    return search.found;
}
