/* Reads headers and dynamic symbols with libelf. */
#include "reports/symbols/elf_facts.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Elf *begin(int file)
{
    elf_version(EV_CURRENT);
    return elf_begin(file, ELF_C_READ, NULL);
}

struct elf_facts elf_facts_of(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK);
    char top[2];
    Elf *elf = begin(file);
    GElf_Ehdr header;
    GElf_Phdr segment;
    struct elf_facts facts = {gelf_getehdr(elf, &header) ? header.e_machine : 0,
                              .is_script =
                                  pread(file, top, 2, 0) == 2 && memcmp(top, "#!", 2) == 0};
    for (int i = 0; facts.machine && gelf_getphdr(elf, i, &segment); i++)
        facts.has_loader |= segment.p_type == PT_INTERP;
    elf_end(elf);
    close(file);
    return facts;
}

/* An export is found by its name, and an import by how its name begins. */
static bool has_symbol(const char *path, const char *name, bool is_import)
{
    int file = open(path, O_RDONLY);
    Elf *elf = begin(file);
    bool is_found = false;
    GElf_Shdr header;
    GElf_Sym entry;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        for (int i = 0;
             header.sh_type == SHT_DYNSYM && gelf_getsym(elf_getdata(section, NULL), i, &entry);
             i++) {
            const char *each = elf_strptr(elf, header.sh_link, entry.st_name);
            is_found |= each && (entry.st_shndx == SHN_UNDEF) == is_import &&
                        strncmp(each, name, strlen(name) + !is_import) == 0;
        }
    elf_end(elf);
    close(file);
    return is_found;
}

bool elf_exports(const char *path, const char *symbol)
{
    return has_symbol(path, symbol, false);
}

bool elf_imports(const char *path, const char *prefix)
{
    return has_symbol(path, prefix, true);
}

void *elf_section(const char *path, const char *name, size_t *size)
{
    int file = open(path, O_RDONLY);
    Elf *elf = begin(file);
    void *copy = NULL;
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         !copy && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *each = elf_strptr(elf, names, header.sh_name);
        const Elf_Data *data = each && strcmp(each, name) == 0 ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf && (copy = malloc(data->d_size)))
            memcpy(copy, data->d_buf, *size = data->d_size);
    }
    elf_end(elf);
    close(file);
    return copy;
}
