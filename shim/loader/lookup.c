/* Asks the loaded objects' own tables first, and the real dlsym only if they cannot tell. */
#include "shim/loader/lookup.h"

#include "core/base/dlerror.h"
#include "core/host/arch.h"
#include "shim/loader/symbol_tables.h"

#include <dlfcn.h>
#include <link.h>

lookup_function *real_dlsym(void)
{
    static _Atomic(lookup_function *) real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", ARCH_OLDEST_GLIBC);
    return real;
}

void *lookup_plainly(void *handle, const char *name)
{
    /* Volatile keeps this from becoming a tail call, which would change what "next" means. */
    void *volatile found = real_dlsym()(handle, name);
    return found;
}

void *lookup_real(void *handle, const char *name)
{
    struct symbol_search search = {name};
    if (handle == RTLD_DEFAULT) {
        symbol_tables_search(&search);
        if (!search.count || (search.first && search.is_in_first_objects))
            return search.first;
    }
    KEEPING_DLERROR;
    return lookup_plainly(handle, name);
}

void *lookup_in_loaded(const char *library, const char *name)
{
    struct symbol_search own = {name, library}, any = {name, .skips_spacesan = true};
    symbol_tables_search(&own);
    symbol_tables_search(&any);
    if (own.first || !(own.count || any.count))
        return own.first;
    KEEPING_DLERROR;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? lookup_plainly(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    return found;
}
