/*
 * LLVM's omp_target_disassociate_ptr deletes a mapping's entry, and then unlocks a mutex that lies
 * in it (MappingInfoTy::disassociatePtr, as of LLVM 19). That write can land in another thread's
 * new object, and under a malloc that fills freed memory the unlock can abort. Strict mode makes
 * the call for programs that never would, so it has to keep the entry alive until the call is over.
 * To that end, the slots through which the runtime frees memory lead to wrappers of ours.
 */
#include "backends/openmp/late_frees.h"

#include "core/base/compiler.h"
#include "shim/loader/imports.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* One type serves all: a function ignores a register for which it has no parameter. */
typedef void deallocator(void *memory, size_t size);

struct late_free {
    deallocator *deallocate;
    void *memory;
    size_t size;
    struct late_free *next;
};

static PER_THREAD bool is_putting_off;
static PER_THREAD struct late_free *put_off;

static void free_now_or_later(deallocator *deallocate, void *memory, size_t size)
{
    if (!is_putting_off) {
        deallocate(memory, size);
        return;
    }
    struct late_free *late = malloc(sizeof *late);
    if (!late) /* a leak does less harm than the free */
        return;
    *late = (struct late_free){deallocate, memory, size, put_off};
    put_off = late;
}

/*
 * These are operator delete(void *) and operator delete(void *, size_t). A runtime that has C++'s
 * library linked into it imports neither, but free.
 */
#define DEALLOCATORS(X) X(_ZdlPv) X(_ZdlPvm) X(free)

#define WRAPPER(name)                                  \
    static _Atomic(void *) real_##name;                \
    static void wrap_##name(void *memory, size_t size) \
    {                                                  \
        free_now_or_later(real_##name, memory, size);  \
    }
DEALLOCATORS(WRAPPER)

#define ROW(name) {#name, &real_##name, wrap_##name},
static const struct redirection {
    const char *name;
    _Atomic(void *) *real;
    deallocator *wrapper;
} redirections[] = {DEALLOCATORS(ROW)};

static void redirect(const struct import *import, void *runtime_file)
{
    for (size_t i = 0; import->file == runtime_file && i < LENGTH(redirections); i++) {
        const struct redirection *each = &redirections[i];
        if (*each->real && strcmp(each->name, import->name) == 0)
            import_redirect(import, *each->real, each->wrapper);
    }
}

void late_frees_set_up(const char *runtime_file)
{
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        return;
    /* The loader too searches the global scope first, and then the runtime's own dependencies. */
    for (size_t i = 0; i < LENGTH(redirections); i++) {
        void *global = lookup_real(RTLD_DEFAULT, redirections[i].name);
        *redirections[i].real =
            global ? global : lookup_in_loaded(runtime_file, redirections[i].name);
    }
    imports_visit(redirect, (void *)runtime_file);
}

void late_frees_begin(void)
{
    is_putting_off = true;
}

void late_frees_end(void)
{
    is_putting_off = false;
    while (put_off) {
        struct late_free *late = put_off;
        put_off = late->next;
        late->deallocate(late->memory, late->size);
        free(late);
    }
}
