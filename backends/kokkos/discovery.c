/* Kokkos does not say its release before it loads a tool, but its constants do. */
#include "backends/kokkos/discovery.h"

#include "core/engine.h"
#include "shim/hook.h"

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

struct search {
    const char *neighbour, *text;
    bool is_found;
};

static int search_segment(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)search->neighbour - start < segment->p_filesz) {
            search->is_found =
                memmem((void *)start, segment->p_filesz, search->text, strlen(search->text));
            return 1;
        }
    }
    return 0;
}

static bool lies_beside(const char *neighbour, const char *text)
{
    struct search search = {neighbour, text};
    dl_iterate_phdr(search_segment, &search);
    return search.is_found;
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
    /* Before 3.4 a tool cannot turn fences off. A release that knows the new name warns of the old.
     */
    return !has_own_tool && lies_beside(name, "st_tool_settings") &&
           !(is_old && lies_beside(name, VARIABLE));
}
