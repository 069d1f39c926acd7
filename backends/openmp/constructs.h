/* Turns map clauses into allocations, copies, launches and frees, by OpenMP's reference counts. */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"

#include <stddef.h>

enum {
    MAP_TO = 1,
    MAP_FROM = 2,
    MAP_ALWAYS = 4,
    MAP_DELETE = 8,
    MAP_IMPLICIT = 16, /* the compiler added it; part of it may be mapped already */
    MAP_POINTER = 32,  /* a pointer that the region uses, with no storage of its own */
    MAP_LITERAL = 64,  /* passed as it is: a number, or an is_device_ptr */
};

/* One variable or array section of a map clause. */
struct item {
    uintptr_t host;
    uintptr_t base; /* of the array or struct that it is a section of, or 0 if that is not told */
    size_t size;
    unsigned flags;
    const char *name; /* not terminated */
    int name_length;
    size_t elements, element_size; /* of a strided section, whose size includes the gaps */

    /* For constructs.c alone. */
    bool is_permanent; /* always on the device, as a declare target variable is */
    bool is_present;
    uintptr_t address;
    struct copy update;
};

enum construct_kind { CONSTRUCT_ENTER, CONSTRUCT_EXIT, CONSTRUCT_UPDATE, CONSTRUCT_REGION };

struct construct {
    enum construct_kind kind;
    int device;    /* NO_DEVICE where it runs on the host, and nothing happens */
    bool deferred; /* the runtime may do it later, so its tables prove nothing yet */
    struct item *items;
    size_t count, capacity;
    size_t private_bytes; /* of the firstprivate variables that are copied, and not mapped */
    uint64_t serial;
};

void construct_add(struct construct *construct, struct item item);
/* Before and after the runtime's call. A data region ends twice, the second time as an exit. */
void construct_begin(struct call *call, struct construct *construct);
void construct_end(struct call *call, struct construct *construct);
void construct_free(struct construct *construct);

/* A pointer on the device has been set to mapped memory, or a variable may hold one. */
void constructs_note_attachment(void);
