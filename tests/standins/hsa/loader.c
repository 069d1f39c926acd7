/* Loads the variables and kernel descriptors of code objects, and none of their code. */
#include "tests/standins/hsa/standin.h"

#include <elf.h>

enum { DESCRIPTOR_SIZE = 64 };

struct symbol {
    struct symbol *next;
    char *name, *address;
    uint32_t size;
    const struct executable *executable;
};

struct executable {
    struct symbol *symbols;
};

static bool is_kernel(const struct symbol *symbol)
{
    return strstr(symbol->name, ".kd");
}

/* Its symbol's address lies behind a kernel's descriptor. */
static const struct symbol *symbol_of(uint64_t kernel_object)
{
    return *(const struct symbol **)(memory_alias((void *)kernel_object) + DESCRIPTOR_SIZE);
}

const char *loader_kernel_name(uint64_t kernel_object)
{
    return symbol_of(kernel_object)->name;
}

uintptr_t loader_constant(uint64_t kernel_object)
{
    const struct symbol *symbol = symbol_of(kernel_object)->executable->symbols;
    while (symbol && !strstr(symbol->name, "constant_view"))
        symbol = symbol->next;
    return symbol ? (uintptr_t)symbol->address : 0;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char *options, hsa_executable_t *value)
{
    return ANSWER(hsa_executable_t, {(uint64_t)calloc(1, sizeof(struct executable))});
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *image, size_t size,
                                                       hsa_code_object_reader_t *value)
{
    return ANSWER(hsa_code_object_reader_t, {(uint64_t)image});
}

static void load_symbol(struct executable *executable, const char *image, const Elf64_Shdr *section,
                        const Elf64_Sym *entry, const char *names)
{
    struct symbol *symbol = malloc(sizeof *symbol);
    *symbol = (struct symbol){executable->symbols, strdup(names + entry->st_name),
                              memory_allocate_on_device(entry->st_size + sizeof(char *)),
                              entry->st_size, executable};
    executable->symbols = symbol;
    char *contents = memory_alias(symbol->address);
    if (section->sh_type == SHT_NOBITS)
        memset(contents, 0, symbol->size);
    else
        memcpy(contents, image + section->sh_offset + (entry->st_value - section->sh_addr),
               symbol->size);
    if (is_kernel(symbol))
        *(struct symbol **)(contents + DESCRIPTOR_SIZE) = symbol;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded)
{
    const char *image = (const char *)reader.handle;
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff), *table = sections;
    while (table->sh_type != SHT_DYNSYM)
        table++;
    const Elf64_Sym *entries = (const void *)(image + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *entries; i++)
        if (ELF64_ST_TYPE(entries[i].st_info) == STT_OBJECT && entries[i].st_shndx)
            load_symbol((struct executable *)executable.handle, image,
                        &sections[entries[i].st_shndx], &entries[i],
                        image + sections[table->sh_link].sh_offset);
    return DONE;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *value)
{
    for (struct symbol *symbol = ((struct executable *)executable.handle)->symbols; symbol;
         symbol = symbol->next)
        if (strcmp(symbol->name, name) == 0)
            return ANSWER(hsa_executable_symbol_t, {(uint64_t)symbol});
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
    const struct symbol *symbol = (const struct symbol *)handle.handle;
    switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return ANSWER(uint64_t, symbol->address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
        return ANSWER(uint32_t, symbol->size);
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return ANSWER(uint32_t,
                      (is_kernel(symbol) ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE));
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
        return ANSWER(bool, false);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
