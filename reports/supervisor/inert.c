/* Reads the dynamic section and symbols. A file that cannot be read counts as not inert. */
#include "reports/supervisor/inert.h"

#include "reports/support/values.h"
#include "reports/symbols/elf_facts.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#define LIBRARIES WORDS("libc.so", "libm.so", "librt.so", "libpthread.so", "ld-")
#define WAYS_OUT                                                                             \
    WORDS("dl", "exec", "fexec", "posix_spawn", "pidfd_spawn", "system", "popen", "syscall", \
          "wordexp")

static bool begins_with_any(const char *name, const char *const *starts)
{
    for (; *starts; starts++)
        if (begins_with(name, *starts))
            return true;
    return false;
}

static const char *name_at(Elf *elf, const GElf_Shdr *header, size_t offset)
{
    const char *name = elf_strptr(elf, header->sh_link, offset);
    return name ? name : "";
}

static bool links_only_libc(Elf *elf, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Dyn entry;
    int count = 0;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag == DT_NEEDED &&
            !begins_with_any(name_at(elf, header, entry.d_un.d_val), LIBRARIES))
            return false;
        count += entry.d_tag == DT_NEEDED;
    }
    return count > 0;
}

bool is_inert_program(const char *path)
{
    elf_version(EV_CURRENT);
    int file = open(path, O_RDONLY);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
    bool is_inert = false;
    GElf_Shdr header;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);)
        if (header.sh_type == SHT_DYNAMIC)
            is_inert = links_only_libc(elf, &header, elf_getdata(at, NULL));
    elf_end(elf);
    close(file);
    for (const char *const *way = WAYS_OUT; *way && is_inert; way++)
        is_inert = !elf_imports(path, *way);
    return is_inert;
}
