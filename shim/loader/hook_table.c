/* Looks rows of the hook table up, and binds them to the real functions. */
#include "shim/loader/hook_table.h"

#include "core/base/compiler.h"
#include "core/base/dlerror.h"
#include "core/base/forks.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "shim/loader/lookup.h"
#include "shim/loader/symbol_tables.h"
#include "shim/loader/unknown_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>

extern struct hook __start_spacesan_hooks[] __attribute__((weak));
extern struct hook __stop_spacesan_hooks[] __attribute__((weak));

struct hook *hook_named(const char *name)
{
    for (struct hook *hook = __start_spacesan_hooks; name && hook != __stop_spacesan_hooks; hook++)
        if (hook_is_same_name(hook->name, name))
            return hook;
    return NULL;
}

/* Libraries whose functions we keep. Pinning takes the loader's lock, so it waits for a dlclose. */
static _Atomic(const char *) unpinned[16];

static void pin(const char *library)
{
    KEEPING_DLERROR;
    if (library)
        dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
}

void hook_pin_libraries(void)
{
    for (size_t i = 0; i < LENGTH(unpinned); i++) {
        const char *library = unpinned[i];
        pin(library);
        atomic_compare_exchange_strong(&unpinned[i], &library, NULL);
    }
}

static void *pinned(void *function)
{
    const char *library = symbol_tables_file_of(function);
    for (size_t i = 0; i < LENGTH(unpinned); i++) {
        const char *present = NULL;
        if (atomic_compare_exchange_strong(&unpinned[i], &present, library) || present == library)
            return function;
    }
    pin(library);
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
    tracking_notice("two libraries define the same GPU function; only the first one is watched");
    return unknown_call_matters(hook->name) ? unknown_call_wrap(hook->name, real) : real;
}

/* One name may have several signatures. The symbol at the resolved address tells which this is. */
bool hook_substitute_resolved(const char *name, void **function)
{
    for (struct hook *hook = __start_spacesan_hooks; hook != __stop_spacesan_hooks; hook++)
        if (*function == hook->substitute)
            return true;
    Dl_info info;
    bool exported = dladdr(*function, &info) && info.dli_saddr == *function;
    struct hook *hook = exported ? hook_named(info.dli_sname) : NULL;
    if (hook)
        *function = hook_substitute(hook, *function);
    else if (unknown_call_matters(name))
        *function = unknown_call_wrap(name, *function);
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

static bool find_object(int index, struct nth_object *object)
{
    WITHOUT_FORK;
    object->skip = index;
    return dl_iterate_phdr(copy_name, object);
}

/* Only the loader knows which of several libraries that came later is the global one. */
static void *ask_loader(const char *name, const void *exported)
{
    void *next = lookup_real(RTLD_NEXT, name);
    /* RTLD_NEXT misses what was loaded with RTLD_LOCAL. The walk's lock forbids dlopen inside. */
    struct nth_object object;
    for (int i = 1; !next && find_object(i, &object); i++) {
        next = lookup_in_loaded(object.name, name);
        next = next == exported ? NULL : next;
    }
    return next;
}

void *hook_find_next(const char *name, const void *exported)
{
    int program_errno = errno;
    struct symbol_search search = {name, .skips_spacesan = true};
    symbol_tables_search(&search);
    bool is_clear =
        !search.count || (search.first && (search.count == 1 || search.is_in_first_objects));
    void *next = is_clear ? search.first : ask_loader(name, exported);
    next = next ? pinned(next) : NULL;
    errno = program_errno;
    return next;
}

void hook_rebind(const char *from_library, const char *to_library)
{
    for (struct hook *hook = __start_spacesan_hooks; hook != __stop_spacesan_hooks; hook++) {
        struct symbol_search search = {hook->name, to_library};
        symbol_tables_search(&search);
        if (search.first && symbol_tables_file_of(hook_next(hook)) == from_library)
            hook->next = pinned(search.first);
    }
}
