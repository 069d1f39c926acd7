/* Reads the relocations of each loaded file, and rewrites their slots. */
#include "shim/loader/imports.h"

#include "core/base/forks.h"
#include "core/base/rounding.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

struct visitor {
    void (*visit)(const struct import *import, void *data);
    void *data;
};

struct loaded_object {
    const char *file;
    uintptr_t base, read_only_start, read_only_end;
    uintptr_t tags[DT_NUM], versions, needed_versions;
};

/* The loader relocates these addresses only where the dynamic section is writable. */
static const void *relocated(const struct loaded_object *object, uintptr_t address)
{
    return (const void *)(address < object->base ? address + object->base : address);
}

static const void *table_of(const struct loaded_object *object, int tag)
{
    return relocated(object, object->tags[tag]);
}

static bool lists_version(const Elf64_Verneed *library, Elf64_Half version)
{
    const char *at = (const char *)library + library->vn_aux;
    for (int i = 0; i < library->vn_cnt; i++, at += ((const Elf64_Vernaux *)at)->vna_next)
        if (((const Elf64_Vernaux *)at)->vna_other == version)
            return true;
    return false;
}

const char *import_library(const struct import *import)
{
    const struct loaded_object *object = import->object;
    if (!object->versions || !object->needed_versions)
        return "";
    const Elf64_Half *versions = relocated(object, object->versions);
    const Elf64_Verneed *library = relocated(object, object->needed_versions);
    for (; !lists_version(library, versions[import->symbol]);
         library = (const void *)((const char *)library + library->vn_next))
        if (!library->vn_next)
            return "";
    return (const char *)table_of(object, DT_STRTAB) + library->vn_file;
}

static void visit_table(const struct visitor *visitor, const struct loaded_object *object,
                        int table, int size)
{
    const Elf64_Rela *relocations = table_of(object, table);
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    for (size_t i = 0; i < object->tags[size] / sizeof *relocations; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        uintptr_t slot = object->base + relocations[i].r_offset;
        if (!index || symbols[index].st_shndx != SHN_UNDEF || slot % sizeof slot)
            continue;
        /* Before relocation a lazy slot holds an offset of code, which is less than its own. */
        bool is_relocated = table != DT_JMPREL || !object->base ||
                            *(const uintptr_t *)slot >= relocations[i].r_offset;
        struct import import = {.name = names + symbols[index].st_name,
                                .file = object->file,
                                .slot = (void **)slot,
                                .is_lazy = table == DT_JMPREL,
                                .is_read_only =
                                    slot >= object->read_only_start && slot < object->read_only_end,
                                .is_relocated = is_relocated,
                                .object = object,
                                .symbol = index};
        visitor->visit(&import, visitor->data);
    }
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *visitor)
{
    (void)size;
    struct loaded_object object = {info->dlpi_name, info->dlpi_addr};
    for (const Elf64_Phdr *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
         header++) {
        uintptr_t start = object.base + header->p_vaddr;
        if (header->p_type == PT_DYNAMIC && start == (uintptr_t)_DYNAMIC)
            return 0;
        if (header->p_type == PT_GNU_RELRO) {
            object.read_only_start = start;
            object.read_only_end = round_down(start + header->p_memsz, getpagesize());
        }
        for (const Elf64_Dyn *entry = (const void *)start;
             header->p_type == PT_DYNAMIC && entry->d_tag; entry++)
            if (entry->d_tag < DT_NUM)
                object.tags[entry->d_tag] = entry->d_un.d_val;
            else if (entry->d_tag == DT_VERSYM)
                object.versions = entry->d_un.d_ptr;
            else if (entry->d_tag == DT_VERNEED)
                object.needed_versions = entry->d_un.d_ptr;
    }
    visit_table(visitor, &object, DT_JMPREL, DT_PLTRELSZ);
    visit_table(visitor, &object, DT_RELA, DT_RELASZ);
    return 0;
}

void imports_visit(void (*visit)(const struct import *import, void *data), void *data)
{
    WITHOUT_FORK;
    dl_iterate_phdr(visit_object, &(struct visitor){visit, data});
}

/* A file that is still being loaded is writable, and must stay so. */
static bool try_writing(void **slot, void *value)
{
    struct iovec from = {&value, sizeof value}, to = {slot, sizeof value};
    return syscall(SYS_process_vm_writev, syscall(SYS_gettid), &from, 1L, &to, 1L, 0L) > 0;
}

void import_redirect(const struct import *import, void *real, void *wrapper)
{
    void *page = (void *)round_down((uintptr_t)import->slot, getpagesize());
    if (!import->is_relocated || *import->slot == wrapper ||
        (!import->is_lazy && *import->slot != real))
        return;
    if (!import->is_read_only) {
        *import->slot = wrapper;
    } else if (!try_writing(import->slot, wrapper) &&
               mprotect(page, 1, PROT_READ | PROT_WRITE) == 0) {
        *import->slot = wrapper;
        mprotect(page, 1, PROT_READ);
    }
}
