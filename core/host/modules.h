/* Remembers every file that was mapped, so that addresses keep their meaning after a dlclose. */
#pragma once

#include "core/host/address_space.h"

enum { LONGEST_BUILD_ID = 32 };

struct module {
    struct module *older, *newer;
    const char *path;
    unsigned index;
    bool is_mentioned; /* by a record */
    bool has_frames;   /* a walk of the stack has come through it */
    bool is_program, image_is_copy;
    uintptr_t bias, dynamic, unwind_tables;
    struct span extent, globals;
    size_t tls_id, tls_size;             /* of its block of thread-locals */
    unsigned long first_seen, last_seen; /* versions of the list */
    uintptr_t link_map;                  /* the loader's entry */
    struct span build_id_bytes;
    uint64_t fingerprint; /* of its name, place and build id */
    uint64_t stamp;       /* of its file; see module_files.h */
    struct span image;    /* the whole file, if it is kept */
    char build_id[2 * LONGEST_BUILD_ID + 1];
};

/* Brings the list up to date, and returns its version. Call it without the lock. */
unsigned long modules_refresh(void);

/* These two go around a dlclose, without the lock. */
void modules_begin_unloading(void);
void modules_end_unloading(bool has_unloaded);
/* What is known of a code address holds while this stays the same. 0 says that nothing holds. */
unsigned long modules_epoch(void);

/* These need the lock. */
/* Adds what has been loaded since the last time, and returns the version of the list. */
unsigned long modules_discover(void);
/* The module that holds the address of a frame now, or NULL. */
struct module *modules_holding(uintptr_t address);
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
