/* Finds the routines of the library that offloads, and asks it about devices and mappings. */
#include "backends/openmp/runtime.h"

#include "backends/openmp/late_frees.h"
#include "core/base/compiler.h"
#include "core/base/tracking.h"
#include "core/interface/spaces.h"
#include "shim/hooks/hook.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/imports.h"
#include "shim/loader/lookup.h"
#include "shim/loader/symbol_tables.h"

#include <stdatomic.h>
#include <string.h>

atomic_bool openmp_shares_memory;

#define ROUTINES(X)                \
    X(omp_get_num_devices)         \
    X(omp_get_default_device)      \
    X(omp_get_initial_device)      \
    X(omp_target_is_present)       \
    X(omp_get_mapped_ptr)          \
    X(omp_target_memcpy)           \
    X(omp_target_alloc)            \
    X(omp_target_associate_ptr)    \
    X(omp_target_disassociate_ptr) \
    X(GOMP_taskwait_depend)        \
    X(omp_target_free)             \
    X(__tgt_register_lib)          \
    X(__kmpc_get_target_offload)

#define SLOT(name) _Atomic(void *) name;
static struct {
    ROUTINES(SLOT)
} routines;
static atomic_bool is_bound;

static uintptr_t nothing(void)
{
    return 0;
}

/*
 * The routines are taken from the library that offloads. LLVM's host runtime comes first with the
 * same names, but passes each call on through dlsym, which takes the loader's lock.
 */
COLD static void bind_routines(void)
{
    const char *runtime =
        is_bound ? NULL : symbol_tables_file_of(hook_next(hook_named("omp_target_alloc")));
    if (!runtime)
        return;
#define BIND(name) routines.name = lookup_in_loaded(runtime, #name);
    ROUTINES(BIND)
    is_bound = true;
}

/* Has a call that was linked against libgomp's routine go there, past our hook. */
static void keep_with_libgomp(const struct import *import, void *unused)
{
    (void)unused;
    if (!strstr(import->name, "omp_target_") || !strstr(import_library(import), "libgomp"))
        return;
    const struct hook *hook = hook_named(import->name);
    struct symbol_search search = {import->name, import_library(import)};
    symbol_tables_search(&search);
    if (!hook || !search.first)
        return;
    import_redirect(import, hook->exported, search.first);
    tracking_notice("libgomp's omp_target routines are not checked beside LLVM's OpenMP runtime");
}

/*
 * Many programs load libgomp only for threads on the host. It has routines of the same names, and
 * the loader tells them apart by their versions, which our hooks do not see.
 */
void openmp_bind_to_llvm(const char *runtime_file)
{
    const char *first = symbol_tables_file_of(hook_next(hook_named("omp_target_alloc")));
    if (!is_bound && first && strstr(basename(first), "libgomp"))
        hook_rebind(first, runtime_file);
    bind_routines();
    struct symbol_search runtimes = {"omp_target_alloc", .skips_spacesan = true};
    symbol_tables_search(&runtimes);
    if (runtimes.count > 1 && routines.__tgt_register_lib)
        imports_visit(keep_with_libgomp, NULL);
}

static void *routine(_Atomic(void *) *slot)
{
    if (!is_bound)
        bind_routines();
    return *slot ? *slot : (void *)nothing;
}

/* A routine of whichever runtime the program uses. One that it lacks returns 0. */
#define ROUTINE(result, name, ...) ((result(*)(__VA_ARGS__))routine(&routines.name))

void openmp_hide_plugins(void)
{
    reentry_ignore_callers((const char *const[]){"libomptarget", "libgomp-plugin-", NULL});
}

int openmp_device(int64_t number)
{
    static atomic_bool plugins_hidden;
    int count = ROUTINE(int, omp_get_num_devices, void)(); /* GCC's runtime loads them here */
    if (!plugins_hidden) {
        openmp_hide_plugins();
        plugins_hidden = true;
    }
    return number >= 0 && number < count ? (int)number : NO_DEVICE;
}

int openmp_default_device(void)
{
    return openmp_device(ROUTINE(int, omp_get_default_device, void)());
}

int openmp_device_of_construct(enum openmp_runtime runtime, int64_t number)
{
    enum { POLICY_DISABLED };
    bool is_bound_to_llvm = routine(&routines.__tgt_register_lib) != (void *)nothing;
    if (is_bound && is_bound_to_llvm != (runtime == RUNTIME_LLVM)) {
        tracking_gap("the program has target constructs for both GCC's and LLVM's OpenMP runtime, "
                     "and only the first is checked");
        tracking_note_use();
        return NO_DEVICE;
    }
    int device = number == DEFAULT_DEVICE ? openmp_default_device() : openmp_device(number);
    /* With offloading disabled, LLVM's runtime counts its devices but runs nothing on them. */
    return routines.__kmpc_get_target_offload &&
                   ROUTINE(int, __kmpc_get_target_offload, void)() == POLICY_DISABLED
               ? NO_DEVICE
               : device;
}

int openmp_host_device(void)
{
    return ROUTINE(int, omp_get_initial_device, void)();
}

bool openmp_is_present(uintptr_t host, int device)
{
    return ROUTINE(int, omp_target_is_present, uintptr_t, int)(host, device);
}

uintptr_t openmp_mapped_address(uintptr_t host, int device)
{
    return ROUTINE(uintptr_t, omp_get_mapped_ptr, uintptr_t, int)(host, device);
}

bool openmp_copy(void *to, const void *from, size_t size, int to_device, int from_device)
{
    int host = openmp_host_device();
    return ROUTINE(int, omp_target_memcpy, void *, const void *, size_t, size_t, size_t, int,
                   int)(to, from, size, 0, 0, to_device == NO_DEVICE ? host : to_device,
                        from_device == NO_DEVICE ? host : from_device) == 0;
}

void openmp_free(uintptr_t address, int device)
{
    ROUTINE(void, omp_target_free, uintptr_t, int)(address, device);
}

uintptr_t openmp_allocate(size_t size, int device)
{
    return ROUTINE(uintptr_t, omp_target_alloc, size_t, int)(size, device);
}

bool openmp_associate(uintptr_t host, uintptr_t address, size_t size, int device)
{
    return ROUTINE(int, omp_target_associate_ptr, uintptr_t, uintptr_t, size_t, size_t,
                   int)(host, address, size, 0, device) == 0;
}

void openmp_disassociate(uintptr_t host, int device)
{
    late_frees_begin();
    ROUTINE(int, omp_target_disassociate_ptr, uintptr_t, int)(host, device);
    late_frees_end();
}

bool openmp_await_dependences(void **dependences)
{
    ROUTINE(void, GOMP_taskwait_depend, void **)(dependences);
    return routines.GOMP_taskwait_depend;
}
