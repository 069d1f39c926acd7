/*
 * The list of every module that was ever loaded, so that addresses keep their meaning after a
 * dlclose. Each load or unload gives the list a new version.
 */
#pragma once

#include "core/host/module.h"

/* Call these without the lock. */

/* Brings the list and the ids of thread-locals up to date, and returns the version. */
unsigned long modules_refresh(void);
/* These two go around a dlclose. */
void modules_begin_unloading(void);
void modules_end_unloading(bool has_unloaded);

/* These work with the lock or without. */

/* Whether some thread is in a dlclose. */
bool modules_are_unloading(void);
/* What is cached about a code address is valid while this stays the same. With 0, nothing is. */
unsigned long modules_epoch(void);
/* Whether a library has been seen that uses device memory where no hook sees it. */
bool modules_include_communicator(void);
bool modules_include_mpi(void);
/* No host memory lies below this. */
uintptr_t modules_lowest_address(void);

/* These need the lock. */

/* Some library has turned out to be a communicator, whatever its name. */
void modules_note_communicator(void);
/* Adds what has been loaded since the last time, and returns the version. */
unsigned long modules_discover(void);
/* The module that holds the address of a frame now, or NULL. */
struct module *modules_holding(uintptr_t address);
/* The module that held the address when the list had this version. */
const struct module *modules_find(uintptr_t address, unsigned long version);
/* Whether the name of a loaded module begins with one of the prefixes, a list that NULL ends. */
bool modules_include_any(const char *const *prefixes);
/* The start of the list, which goes on through `newer`. */
const struct module *modules_oldest(void);

#define LOADED_MODULES_FOR_EACH(each)                                            \
    for (const struct module *each = modules_oldest(); each; each = each->newer) \
        if (module_is_loaded(each))
