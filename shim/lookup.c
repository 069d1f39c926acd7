/* Interposes dlsym, so that a program which looks a GPU function up gets our wrapper. */
#include "shim/lookup.h"

#include "shim/arch.h"
#include "shim/hook.h"
#include "shim/offers.h"

#include <dlfcn.h>
#include <link.h>

typedef void *lookup_function(void *handle, const char *name);

static lookup_function *real_dlsym(void)
{
    static _Atomic(lookup_function *) real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", ARCH_OLDEST_GLIBC);
    return real;
}

void *lookup_real(void *handle, const char *name)
{
    /* Volatile keeps this from becoming a tail call, which would change what "next" means. */
    void *volatile found = real_dlsym()(handle, name);
    return found;
}

void *lookup_in_loaded(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? lookup_real(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return found;
}

/* "" for the program itself. */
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
    void *found = lookup_real(handle, name);
    if (found != hook->exported)
        return found ? hook_substitute(hook, found) : NULL;
    if (lookup_real(RTLD_NEXT, name))
        return found;

    /* Only we define it globally. Without us, the caller's own dependencies would be next. */
    const char *caller = file_containing(__builtin_return_address(0));
    found = handle == RTLD_DEFAULT && *caller ? lookup_in_loaded(caller, name) : NULL;
    return found ? hook_substitute(hook, found) : lookup_real(RTLD_NEXT, name); /* sets dlerror */
}

/* The real dlsym judges RTLD_NEXT and RTLD_DEFAULT by its return address, hence the jump. */
__attribute__((used)) static lookup_function *route(void *handle, const char *name, void *caller)
{
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && offer_named(name))
        return offer_look_up;
    if (!hook_named(name) || (handle == RTLD_NEXT && *file_containing(caller)))
        return real_dlsym();
    return lookup_hooked;
}

ARCH_ROUTED_FUNCTION(dlsym, route);
