/* One file that the loader has mapped: the program, or a library. */
#pragma once

#include "core/host/address_space.h"

#include <limits.h>

enum { LONGEST_BUILD_ID = 32 };
#define MODULE_STILL_LOADED ULONG_MAX

/* libraries.txt says what each kind means, and which files are of it. */
enum module_kind {
    MODULE_ORDINARY,
    MODULE_COMMUNICATOR,
    MODULE_MPI,
    MODULE_TRANSPORT,
    MODULE_INTERPRETER,
    MODULE_LIBC,
    MODULE_ALLOCATOR,
    MODULE_KIND_COUNT
};

struct module {
    struct module *older, *newer;
    const char *path;
    enum module_kind kind;
    unsigned index;
    bool is_mentioned; /* the run record has an address in it */
    bool has_frames;   /* the unwinder has come through it */
    bool is_program, image_is_copy;
    uintptr_t bias, dynamic, unwind_tables;
    struct span extent, globals;
    size_t tls_id, tls_size;             /* of its block of thread-locals */
    unsigned long first_seen, last_seen; /* the versions of the list of modules that have it */
    uintptr_t link_map;                  /* the loader's entry */
    struct span build_id_bytes;
    uint64_t fingerprint; /* a hash of its name, place and build id */
    uint64_t stamp;       /* changes when its file does; see file_stamp */
    struct span image;    /* the whole file, if module_files_keep has mapped it */
    char build_id[2 * LONGEST_BUILD_ID + 1];
};

static inline bool module_is_loaded(const struct module *module)
{
    return module->last_seen == MODULE_STILL_LOADED;
}

/* Looks its path up in libraries.txt. */
enum module_kind module_classify(const struct module *module);
/* Whether the file's name begins with one of the prefixes, a list that NULL ends. */
bool module_is_among(const struct module *module, const char *const *prefixes);
/*
 * Whether one of the rules, which are lines of the form "key:pattern", has this key and matches the
 * file's name. A pattern with a slash is matched against the whole path.
 */
bool module_matches_rule(const struct module *module, const char *rules, const char *key);
