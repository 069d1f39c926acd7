/* Interposes getenv, and answers the look-ups that follow. */
#include "shim/loader/offers.h"

#include "core/base/compiler.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"
#include "shim/loader/symbol_tables.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

extern struct offer __start_spacesan_offers[], __stop_spacesan_offers[];
extern struct tool *const __start_spacesan_tools[], *const __stop_spacesan_tools[];

struct offer *offer_named(const char *name)
{
    for (struct offer *offer = __start_spacesan_offers; name && offer != __stop_spacesan_offers;
         offer++)
        if (hook_is_same_name(offer->name, name))
            return offer;
    return NULL;
}

void *offer_look_up(void *handle, const char *name)
{
    struct offer *offer = offer_named(name);
    if (!offer->tool) {
        ((void (*)(void))offer->ours)();
        return lookup_plainly(handle, name);
    }
    void *first = NULL, *theirs = lookup_plainly(handle, name);
    if (!atomic_compare_exchange_strong(&offer->tool->handle, &first, handle) && first != handle)
        return theirs;
    dlerror();
    offer->theirs = theirs;
    return offer->ours;
}

/* An allocator asks while it starts, when a look-up would need that very allocator. */
static char *getenv_before_start(const char *name)
{
    for (char **entry = environ; entry && *entry; entry++) {
        size_t same = 0;
        while (name[same] && (*entry)[same] == name[same])
            same++;
        if (!name[same] && (*entry)[same] == '=')
            return *entry + same + 1;
    }
    return NULL;
}

static char *(*next_getenv)(const char *) = getenv_before_start;

__attribute__((constructor)) static void find_next_getenv(void)
{
    next_getenv = lookup_real(RTLD_NEXT, "getenv");
}

HOT EXPORT char *getenv(const char *name)
{
    char *value = next_getenv(name);
    for (struct tool *const *tool = __start_spacesan_tools; !value && tool != __stop_spacesan_tools;
         tool++)
        if (*name == (*tool)->initial && (*tool)->wants_variable(name))
            value = (char *)symbol_tables_file_of(&next_getenv);
    return value;
}
