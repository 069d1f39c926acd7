/* Remembers every file that was mapped, so that addresses keep their meaning after a dlclose. */
#pragma once

#include "core/host.h"

enum { LONGEST_BUILD_ID = 32 };

struct module {
    struct module *older, *newer;
    const char *path;
    unsigned index;
    bool is_mentioned; /* by a record */
    uintptr_t bias;
    struct span extent, globals;
    struct span thread_locals;           /* those of the thread that last refreshed the list */
    unsigned long first_seen, last_seen; /* values of the loader's count of changes */
    char build_id[2 * LONGEST_BUILD_ID + 1];
};

/* Brings the list up to date, and returns its version. Call it without the engine's lock. */
unsigned long modules_refresh(bool thread_locals_too);

/* These need the lock. */
const struct module *modules_oldest(void);
/* The module that held the address when the list had this version. */
const struct module *modules_find(uintptr_t address, unsigned long version);
bool module_is_loaded(const struct module *module);
/* Whether a library is loaded that moves data in and out of device memory by itself. */
bool modules_include_communicator(void);
/* No host memory lies below this. */
uintptr_t modules_lowest_address(void);
/* Whether the file's name begins with one of the prefixes, a list that NULL ends. */
bool module_is_among(const struct module *module, const char *const *prefixes);
