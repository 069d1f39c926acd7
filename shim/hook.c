/* Looks rows of the hook table up, and binds them to the real functions. */
#include "shim/hook.h"

#include "core/engine.h"
#include "core/loader.h"
#include "core/writer.h"
#include "shim/lookup.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>

extern struct hook __start_spacesan_hooks[] __attribute__((weak));
extern struct hook __stop_spacesan_hooks[] __attribute__((weak));

struct hook *hook_named(const char *name)
{
    for (struct hook *hook = __start_spacesan_hooks; name && hook != __stop_spacesan_hooks; hook++)
        if (hook_is_same_name(hook->name, name))
            return hook;
    return NULL;
}

/* We keep the address, so its library must outlast the program's dlclose. */
static void *pinned(void *function)
{
    KEEPING_DLERROR;
    Dl_info info;
    if (dladdr(function, &info))
        dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return function;
}

void *hook_substitute(struct hook *hook, void *real)
{
    void *bound = NULL;
    if (real == hook->exported || real == hook->substitute)
        return real;
    if (atomic_compare_exchange_strong(&hook->looked_up, &bound, real))
        bound = pinned(real);
    if (bound == real)
        return hook->substitute;
    engine_notice("two libraries define the same GPU function; only the first one is watched");
    return real;
}

/* The answer itself says which version of a function it is, so no wrapper gets a wrong one. */
bool hook_substitute_resolved(void **function)
{
    for (struct hook *hook = __start_spacesan_hooks; hook != __stop_spacesan_hooks; hook++)
        if (*function == hook->substitute)
            return true;
    Dl_info info;
    bool exported = dladdr(*function, &info) && info.dli_saddr == *function;
    struct hook *hook = exported ? hook_named(info.dli_sname) : NULL;
    if (hook)
        *function = hook_substitute(hook, *function);
    return exported;
}

struct nth_object {
    int skip;
    char name[PATH_MAX];
};

static int copy_name(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct nth_object *wanted = data;
    if (wanted->skip-- > 0)
        return 0;
    struct writer out = writer_open(wanted->name, sizeof wanted->name, WRITER_NO_FILE);
    writer_format(&out, "%s", object->dlpi_name);
    return 1;
}

void *hook_find_next(const char *name, const void *exported)
{
    int program_errno = errno;
    void *next = lookup_real(RTLD_NEXT, name);
    /* RTLD_NEXT misses what was loaded with RTLD_LOCAL. The walk's lock forbids dlopen inside. */
    struct nth_object object;
    for (int i = 1; !next && (object.skip = i, dl_iterate_phdr(copy_name, &object)); i++) {
        next = lookup_in_loaded(object.name, name);
        next = next == exported ? NULL : next;
    }
    next = next ? pinned(next) : NULL;
    errno = program_errno;
    return next;
}
