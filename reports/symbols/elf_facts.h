/* What decides whether a library can be preloaded into a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct elf_facts {
    int machine; /* 0 if it is not ELF */
    bool has_loader, is_script;
};
struct elf_facts elf_facts_of(const char *path);
bool elf_exports(const char *path, const char *symbol);
bool elf_imports(const char *path, const char *prefix);
/* A copy of its bytes, to be freed. NULL if the file has no section of this name. */
void *elf_section(const char *path, const char *name, size_t *size);
