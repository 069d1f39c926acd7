/* Interposes dlclose, since the next module may get the addresses of the one that goes. */
#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "core/host/modules.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

static int read_unloads(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = object->dlpi_subs;
    return 1;
}

static unsigned long long count_unloads(void)
{
    WITHOUT_FORK;
    unsigned long long count = 0;
    dl_iterate_phdr(read_unloads, &count);
    return count;
}

EXPORT int dlclose(void *handle)
{
    static _Atomic(int (*)(void *)) real;
    if (!real)
        real = lookup_real(RTLD_NEXT, "dlclose");
    hook_pin_libraries();
    unsigned long long before = count_unloads();
    modules_begin_unloading();
    int result = (*real)(handle), program_errno = errno;
    modules_end_unloading(count_unloads() != before);
    errno = program_errno;
    return result;
}
