/* Symbol tables are not loaded, so this reads the file, whose offsets must all be checked. */
#include "core/host/executable.h"

#include "core/base/cancellation.h"
#include "core/base/lock.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct file {
    const char *bytes;
    size_t size;
    const Elf64_Shdr *sections;
    size_t count;
};

static bool holds(const struct file *file, size_t offset, size_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

/* NULL if it is not in the file. */
static const void *contents_of(const struct file *file, const Elf64_Shdr *section)
{
    return holds(file, section->sh_offset, section->sh_size) ? file->bytes + section->sh_offset
                                                             : NULL;
}

/* A static runtime has all of its functions, whether the program uses them or not. */
static bool is_called(const struct file *file, uintptr_t function)
{
    for (const Elf64_Shdr *each = file->sections; each < file->sections + file->count; each++) {
        const char *code = each->sh_flags & SHF_EXECINSTR ? contents_of(file, each) : NULL;
        for (size_t at = 0; code && at + ARCH_BRANCH_SIZE <= each->sh_size; at++)
            if (arch_branch_target(code + at, each->sh_addr + at) == function)
                return true;
    }
    return false;
}

static bool has_ending(const char *name, size_t room, const char *ending)
{
    size_t length = strnlen(name, room), wanted = strlen(ending);
    return length >= wanted && memcmp(name + length - wanted, ending, wanted) == 0;
}

static bool lists_call(const struct file *file, const Elf64_Shdr *table, const char *ending)
{
    if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) ||
        table->sh_link >= file->count)
        return false;
    const Elf64_Sym *symbols = contents_of(file, table);
    const char *names = contents_of(file, &file->sections[table->sh_link]);
    size_t room = file->sections[table->sh_link].sh_size;
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++) {
        size_t at = symbols[i].st_name;
        if (at < room && has_ending(names + at, room - at, ending) &&
            (symbols[i].st_shndx == SHN_UNDEF || is_called(file, symbols[i].st_value)))
            return true;
    }
    return false;
}

bool executable_calls(const char *name_ending)
{
    ASSERT_UNLOCKED();
    WITHOUT_CANCELLATION;
    int descriptor = host_open_own("exe");
    if (descriptor < 0)
        return false;
    size_t size = lseek(descriptor, 0, SEEK_END);
    Elf64_Ehdr *header = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (header == MAP_FAILED)
        return false;
    struct file file = {.bytes = (const char *)header, .size = size};
    if (holds(&file, header->e_shoff, header->e_shnum * sizeof *file.sections)) {
        file.sections = (const void *)(file.bytes + header->e_shoff);
        file.count = header->e_shnum;
    }
    bool calls = false;
    for (size_t i = 0; i < file.count && !calls; i++)
        calls = lists_call(&file, &file.sections[i], name_ending);
    munmap(header, size);
    return calls;
}
