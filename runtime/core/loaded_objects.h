/* Reading the ELF objects that are loaded. Unlike dlsym, this allocates nothing and leaves alone
 * the message of dlerror, which the application may be about to print. */
#ifndef TT_LOADED_OBJECTS_H
#define TT_LOADED_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From its first use on, the C library's functions are found with no lock. */
size_t tt_object_count(void);

/* The first plain definition of a function in the objects that were loaded after Telltale's,
 * among the first `limit` of the process. NULL if there is none, or it takes dlsym to tell. */
void *tt_function_after_us(const char *name, size_t limit);
/* The first in any object after the one that holds the address. */
void *tt_function_after(const void *address, const char *name);
/* As tt_function_after_us, up to the C library, with no lock. It passes over what takes dlsym to
 * read. */
void *tt_function_without_loader(const char *name);

/* Whether a library calls a function that it does not define, and whose name is wanted. */
bool tt_any_library_imports(bool (*is_wanted)(const char *name));

/* As the loader was given it. NULL where the runtime is part of the program. */
const char *tt_own_library_path(void);
/* These two do nothing where the runtime is part of the program. */
void tt_visit_own_variables(void (*visit)(const void *memory, size_t size));
/* Points the runtime's calls of other libraries at what `choose` gives, unless that is NULL. */
void tt_rebind_own_calls(void *(*choose)(const char *name));

/* The soname of the object that holds the address, or NULL. */
const char *tt_soname_at(const void *address);

/* The program's GNU build id, and its size; or NULL. */
const uint8_t *tt_program_build_id(size_t *size);

/* Whether the program, or a library that was loaded before this one, holds another copy of the
 * runtime. Calls reach that copy first. */
bool tt_another_runtime_is_first(void);

#endif
