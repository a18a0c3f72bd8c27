#include "runtime/loaded_objects.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>

#include <telltale/interpose.h>

#include "logutils/format/mark.h"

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
        search->past_us = holds(object, (const void *)look_for_function);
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
    _Alignas(4) char owner[sizeof TT_MARK_OWNER];
    _Alignas(4) char mpi_library[sizeof TT_MPI_SONAME];
} mark __attribute__((used, section(".note.telltale"), aligned(4))) = {
    {sizeof TT_MARK_OWNER, sizeof TT_MPI_SONAME, TT_MARK_TYPE}, TT_MARK_OWNER, TT_MPI_SONAME};

static int look_for_mark(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (holds(object, &mark))
        return 1;
    search->found = note_of(object, TT_MARK_OWNER, TT_MARK_TYPE, &search->size);
    return search->found != NULL;
}

bool tt_another_runtime_is_first(void)
{
    struct search search = {0};
    dl_iterate_phdr(look_for_mark, &search);
    return search.found;
}
