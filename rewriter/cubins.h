/* Reads a cubin, which is an ELF file. One that was built with line information carries its PTX. */
#pragma once

#include "rewriter/rewriter.h"

bool is_cubin(struct image image);
/* The size that the cubin's header states. */
size_t cubin_size(const void *cubin);
/* Returns an empty image if the cubin has no section of this name. */
struct image cubin_section(struct image cubin, const char *name);

/* Returns an empty image unless the bytes lie within this one. */
struct image image_slice(struct image image, uint64_t offset, uint64_t size);
/* Returns NULL unless the string ends within the table. */
const char *image_string(struct image table, uint64_t offset);
