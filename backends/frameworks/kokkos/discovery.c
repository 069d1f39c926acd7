/*
 * Kokkos asks getenv for its tool, and we answer only where that changes nothing else for the
 * program. This depends on Kokkos's release, which shows in the string constants of its file.
 */
#include "backends/frameworks/kokkos/discovery.h"

#include "backends/frameworks/kokkos/own_callbacks.h"
#include "core/base/compiler.h"
#include "core/host/address_space.h"
#include "shim/loader/hook_table.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"

static bool has_tool_flag;

/* Kokkos warns if a flag overrides the variable. */
__attribute__((constructor)) static void read_flags(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        has_tool_flag |= strstr(arguments[i], "--kokkos-tools-lib") == arguments[i];
}

/* The file that Kokkos is linked into. */
struct home {
    uintptr_t constant;
    struct span constants, variables; /* the latter are those that begin as zero */
};

static int find_home(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct home *home = data;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (home->constant >= start && home->constant < start + segment->p_filesz)
            home->constants = (struct span){start, start + segment->p_filesz};
        /* Very large variables may have a segment of their own, which has nothing in the file. */
        if (segment->p_flags & PF_W && segment->p_filesz)
            home->variables = (struct span){start + segment->p_filesz, start + segment->p_memsz};
    }
    return home->constants.start != 0;
}

static bool has_constant(const struct home *home, const char *text)
{
    return memmem((void *)home->constants.start, home->constants.end - home->constants.start, text,
                  strlen(text));
}

bool kokkos_wants_variable(const char *name)
{
    static PER_THREAD volatile bool is_asking;
    bool is_old = hook_is_same_name(name, OLD_VARIABLE);
    if ((!is_old && !hook_is_same_name(name, VARIABLE)) || is_asking || has_tool_flag)
        return false;
    is_asking = true;
    bool has_own_tool = getenv(is_old ? VARIABLE : OLD_VARIABLE);
    is_asking = false;
    struct home home = {(uintptr_t)name};
    if (has_own_tool || !dl_iterate_phdr(find_home, &home))
        return false;
    /*
     * Before 3.4, which brought kokkosp_request_tool_settings, any tool makes Kokkos synchronise
     * more often. A release that knows the new variable warns if the old one is set.
     */
    return has_constant(&home, "st_tool_settings") && !(is_old && has_constant(&home, VARIABLE)) &&
           own_callbacks_save(home.variables);
}
