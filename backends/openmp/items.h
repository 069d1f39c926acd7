/* A construct and the items of its clauses, in terms that are the same for both runtimes. */
#pragma once

#include "backends/openmp/presence.h"
#include "core/interface/operations.h"
#include "core/interface/variables.h"

#include <stddef.h>

enum {
    MAP_TO = 1,
    MAP_FROM = 2,
    MAP_ALWAYS = 4,
    MAP_DELETE = 8,
    MAP_IMPLICIT = 16, /* the compiler added it; part of it may be mapped already */
    MAP_POINTER = 32,  /* a pointer that the region uses, with no storage of its own */
    MAP_LITERAL = 64,  /* passed as it is: a number, or an is_device_ptr */
    MAP_PRIVATE = 128, /* copied for the region alone, and not mapped */
    MAP_ATTACH = 256,  /* a pointer whose copy on the device is set; `base` is what it points to */
    MAP_SPECIAL = 512, /* the runtime must allocate it itself, as it must the members of a struct */
};

/* One variable or array section of a map clause. */
struct item {
    uintptr_t host;
    uintptr_t base; /* of the array or struct that it is a section of, or 0 if that is not told */
    size_t size;
    unsigned flags;
    const char *name; /* not terminated */
    int name_length;
    uintptr_t descriptor;          /* of a Fortran array, whose symbol may give it a name */
    size_t elements, element_size; /* of a strided section, whose size includes the gaps */

    /* Set by constructs.c. */
    bool is_permanent; /* always on the device, as a declare target variable is */
    bool is_present;
    bool is_padded; /* its mapping is one of padded_mappings.c */
    uintptr_t address;
    struct copy update;
    struct loan *loan;
};

enum construct_kind { CONSTRUCT_ENTER, CONSTRUCT_EXIT, CONSTRUCT_UPDATE, CONSTRUCT_REGION };

struct construct {
    enum construct_kind kind;
    int device;    /* NO_DEVICE where it runs on the host, and nothing happens */
    bool deferred; /* the runtime may do it later, so its tables prove nothing yet */
    /* Has the runtime do a `target update from`, which leaves attached pointers as they are. */
    void (*download)(int device, void *host, size_t size);
    bool has_extended_ranges; /* the runtime translates an array's base by a section of it */
    struct item *items;
    size_t count, capacity;
    size_t private_bytes; /* of the firstprivate variables that are copied, and not mapped */

    /* Set by constructs.c and the files that it calls. */
    uint64_t serial;
    bool may_change_table; /* the runtime may add or remove a mapping during the call */
    struct variable_use *uses;
    size_t use_count;
};

void construct_add(struct construct *construct, struct item item);
void construct_free(struct construct *construct);

#define ITEMS_FOR_EACH(each, construct)                                                          \
    for (struct item *each = (construct)->items; each < (construct)->items + (construct)->count; \
         each++)

/* Whether the item is looked up among the mappings at all. */
static inline bool item_may_be_mapped(const struct item *item)
{
    return !(item->flags & (MAP_LITERAL | MAP_PRIVATE | MAP_ATTACH));
}

static inline bool item_has_storage(const struct item *item)
{
    return item->size && item->host && item_may_be_mapped(item) && !(item->flags & MAP_POINTER);
}

/* The mapping that holds the item or overlaps it, or NULL. */
struct presence *item_mapping_locked(const struct construct *construct, const struct item *item);
/* NULL where the compiler gave no name. */
const char *item_label(const struct item *item);
struct section item_section(const struct item *item);
