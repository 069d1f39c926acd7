/* Interposes dlsym, so that a program which looks a GPU function up gets our wrapper. */
#include "core/base/compiler.h"
#include "core/host/arch.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"
#include "shim/loader/offers.h"
#include "shim/loader/unknown_calls.h"

#include <dlfcn.h>
#include <link.h>

/* The dlsym of another preloaded library, if one hooks it too, or else libc's. */
static lookup_function *next_dlsym(void)
{
    static _Atomic(lookup_function *) next;
    if (!next)
        next = lookup_plainly(RTLD_NEXT, "dlsym");
    return next;
}

/* The path of the object that holds the address, which is "" for the program itself. */
static const char *file_containing(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object->l_name : "";
}

/* Reached by a jump, so the return address is the program's. */
static void *lookup_hooked(void *handle, const char *name)
{
    struct hook *hook = hook_named(name);
    bool is_library = handle != RTLD_DEFAULT && handle != RTLD_NEXT;
    void *found = is_library ? next_dlsym()(handle, name) : lookup_plainly(handle, name);
    if (found != hook->exported)
        return found ? hook_substitute(hook, found) : NULL;
    if (lookup_plainly(RTLD_NEXT, name))
        return found;

    /* Only we define it globally. Without us, the caller's own dependencies would be next. */
    const char *caller = file_containing(__builtin_return_address(0));
    found = handle == RTLD_DEFAULT && *caller ? lookup_in_loaded(caller, name) : NULL;
    /* The look-up that fails sets dlerror. */
    return found ? hook_substitute(hook, found) : lookup_plainly(RTLD_NEXT, name);
}

/* For a call of a newer runtime, which has no hook. Also reached by a jump. */
static void *lookup_unknown(void *handle, const char *name)
{
    void *found = next_dlsym()(handle, name);
    const char *caller = file_containing(__builtin_return_address(0));
    /* By default, the caller's own dependencies are searched too. */
    if (!found && handle == RTLD_DEFAULT && *caller && (found = lookup_in_loaded(caller, name)))
        dlerror();
    return unknown_call_wrap(name, found);
}

/* Before our constructor has run, the caller may be a sanitizer whose strcmp is not ready. */
static bool is_loaded;

__attribute__((constructor)) static void note_load(void)
{
    is_loaded = true;
}

/* The real dlsym judges RTLD_NEXT and RTLD_DEFAULT by its return address, hence the jump. */
__attribute__((used)) static lookup_function *route(void *handle, const char *name, void *caller)
{
    /* Another library's dlsym may take ours for the real one, and the two would loop for ever. */
    if (next_dlsym() != real_dlsym() && file_containing(caller) == file_containing(next_dlsym()))
        return real_dlsym();
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && offer_named(name))
        return offer_look_up;
    if (handle != RTLD_NEXT && (handle != RTLD_DEFAULT || is_loaded) && name &&
        unknown_call_matters(name) && !hook_named(name))
        return lookup_unknown;
    if (!hook_named(name) || (handle == RTLD_NEXT && *file_containing(caller)))
        return next_dlsym();
    return lookup_hooked;
}

ARCH_ROUTED_FUNCTION(routed_dlsym, route);
/* A hook that comes before ours looks for the next one by version. */
__asm__(".symver routed_dlsym, dlsym@" ARCH_OLDEST_GLIBC "\n"
        ".symver routed_dlsym, dlsym@@GLIBC_2.34");

/* ASan's runtime would refuse to come after us, although we pass on all that it intercepts. */
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
