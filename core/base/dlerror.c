/* Every call of the loader frees the thread's last error, so the error is hidden meanwhile. */
#include "core/base/dlerror.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

/* Where glibc, from 2.34 on, keeps this thread's error. It is NULL in older ones. */
static void **error_slot(void)
{
    enum { ABSENT = 1 };
    static _Atomic ptrdiff_t offset; /* from the thread pointer, and so the same in every thread */
    char *thread = __builtin_thread_pointer();
    if (!offset) {
        char *slot = dlvsym(RTLD_DEFAULT, "__libc_dlerror_result", "GLIBC_PRIVATE");
        offset = slot ? slot - thread : ABSENT;
    }
    return offset == ABSENT ? NULL : (void **)(thread + offset);
}

void *dlerror_set_aside(void)
{
    void **slot = error_slot(), *error = slot ? *slot : NULL;
    if (slot)
        *slot = NULL;
    return error;
}

void dlerror_put_back(void *const *error)
{
    if (dlerror()) /* the first call fetches our own error, and the second frees it */
        dlerror();
    void **slot = error_slot();
    if (slot)
        *slot = *error;
}
