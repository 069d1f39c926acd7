/* Turns addresses within one ELF file into names and lines. */
#pragma once

#include "reports/model/stacks.h"

#include <stdbool.h>
#include <stdint.h>

struct binary;

/* NULL if the file cannot be read, or is no longer the one with this build id, if one is given. */
struct binary *binary_open(const char *path, const char *build_id);
/* The frames at an instruction, innermost first: more than one where code was inlined. */
struct stack binary_frames(struct storage *storage, struct binary *binary, uint64_t address);
/* The demangled name of the function or variable at an address, to be freed, or NULL. */
char *binary_symbol(struct binary *binary, uint64_t address);
/* To be freed. */
char *demangle(const char *name);
bool binary_has_lines(const struct binary *binary);
