/* The kernel or the variable that a handle stands for. Call these without the lock. */
#pragma once

#include "core/interface/operations.h"

struct symbol {
    const void *module;
    const char *name; /* the program's own string, or an interned one */
    size_t size;      /* of a variable */
};

/* The handle is a kernel's host stub, a variable's host shadow, or a hipFunction_t. */
void hip_add_symbol(const void *handle, struct symbol symbol);
/* All zeroes for an unknown handle. */
struct symbol hip_find_symbol(const void *handle);
/* The kernel behind a host stub or a hipFunction_t, or NULL. */
const struct kernel *hip_kernel(const void *function);

/* Reads a module's kernels from its image now. For the size, see bundle_open. */
void hip_read_module(const void *module, const char *image, size_t size);
/* Leaves the image, which may be NULL, to be read when one of its kernels is needed. */
void hip_add_fat_binary(const void *module, const char *image);
/* Reads that image, unless it has been read. */
void hip_read_fat_binary(const void *module);
void hip_forget_module(const void *module);
