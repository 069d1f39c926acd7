/* A name that spacesan does not export cannot be interposed, so the import's slot is rewritten. */
#include "shim/loader/unknown_imports.h"

#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/unknown_calls.h"

#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct imports {
    struct import {
        const char *name;
        void **slot;
        bool is_lazy, is_read_only;
    } items[64];
    size_t count;
};

struct object {
    uintptr_t base, read_only_start, read_only_end;
    uintptr_t tags[DT_NUM];
};

/* The loader relocates these addresses only where the dynamic section is writable. */
static const void *table_of(const struct object *object, int tag)
{
    uintptr_t address = object->tags[tag];
    return (const void *)(address < object->base ? address + object->base : address);
}

static void collect(struct imports *imports, const struct object *object, int table, int size)
{
    const Elf64_Rela *relocations = table_of(object, table);
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    for (size_t i = 0; i < object->tags[size] / sizeof *relocations; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        if (!index || symbols[index].st_shndx != SHN_UNDEF)
            continue;
        const char *name = names + symbols[index].st_name;
        uintptr_t slot = object->base + relocations[i].r_offset;
        if (unknown_call_matters(name) && !hook_named(name) &&
            imports->count < LENGTH(imports->items))
            imports->items[imports->count++] =
                (struct import){name, (void **)slot, table == DT_JMPREL,
                                slot >= object->read_only_start && slot < object->read_only_end};
    }
}

static int search(struct dl_phdr_info *info, size_t size, void *imports)
{
    (void)size;
    struct object object = {info->dlpi_addr};
    for (const Elf64_Phdr *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
         header++) {
        uintptr_t start = object.base + header->p_vaddr;
        if (header->p_type == PT_GNU_RELRO) {
            object.read_only_start = start;
            object.read_only_end = (start + header->p_memsz) / getpagesize() * getpagesize();
        }
        for (const Elf64_Dyn *entry = (const void *)start;
             header->p_type == PT_DYNAMIC && entry->d_tag; entry++)
            if (entry->d_tag < DT_NUM)
                object.tags[entry->d_tag] = entry->d_un.d_val;
    }
    collect(imports, &object, DT_JMPREL, DT_PLTRELSZ);
    collect(imports, &object, DT_RELA, DT_RELASZ);
    return 0;
}

static void relay(const struct import *import)
{
    void *real = hook_find_next(import->name, NULL),
         *wrapper = unknown_call_wrap(import->name, real);
    void *page = (void *)((uintptr_t)import->slot / getpagesize() * getpagesize());
    if (wrapper == real || (!import->is_lazy && *import->slot != real) ||
        (import->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0))
        return;
    *import->slot = wrapper;
    if (import->is_read_only)
        mprotect(page, 1, PROT_READ);
}

void unknown_imports_relay(void)
{
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        return;
    struct imports imports = {.count = 0};
    WITHOUT_FORK;
    dl_iterate_phdr(search, &imports);
    for (size_t i = 0; i < imports.count; i++)
        relay(&imports.items[i]);
}
