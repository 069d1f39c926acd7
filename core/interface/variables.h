/* Variables that a runtime keeps on both the host and a device, as OpenMP's map clauses do. */
#pragma once

#include "core/interface/counters.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A variable, or a part of one, by its place on the host. */
struct section {
    uintptr_t host;
    size_t size;
    const char *label; /* interned; NULL where the compiler gave no name */
};

/* A variable that a region is given. */
struct variable_use {
    struct section section; /* without a size, the region may use all of the variable */
    bool is_mapped_to;      /* a clause of the region asks for an upload, which does not happen */
    bool needs_no_upload; /* the region has just mapped it, or a clause says that it is an output */
    bool is_indirect;     /* the region can reach it, and nothing says that it does */
    bool is_by_device_pointer; /* which comes without the length of the part that is meant */

    /* Set by region_begin. */
    serial_t serial;         /* the variable's, or 0 if it is not examined this time */
    uint8_t *before, *after; /* the device's copy of the whole variable */
    size_t size;             /* of each of the two */
};

/* What the kernel, or a library, does with host memory that the program lends to it. */
enum host_use {
    HOST_USE_READS,
    HOST_USE_WRITES,
    HOST_USE_RECEIVES, /* writes a message from another process */
    HOST_USE_UNKNOWN,
};

struct loan;
