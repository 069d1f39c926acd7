/*
 * CuPy and others have NVRTC make a cubin, which has no PTX unless it has line information. So deep
 * mode adds -lineinfo, which does not change the code.
 */
#include "backends/cuda/hooks.h"
#include "core/base/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_lines(int count, const char *const *flags)
{
    for (int i = 0; i < count; i++)
        if (flags[i] && (strstr(flags[i], "-lineinfo") || strstr(flags[i], "-generate-line-info") ||
                         strstr(flags[i], "-device-debug") || strcmp(flags[i], "-G") == 0))
            return true;
    return false;
}

enum { NVRTC_ERROR_INTERNAL = 11 };

HOOK(cuda_backend, int, NVRTC_ERROR_INTERNAL, HOOK_PASSIVE, nvrtcCompileProgram, (void *, program),
     (int, count), (const char *const *, flags))
{
    bool adds = options_look_inside_kernels() && count >= 0 && (flags || !count) &&
                !has_lines(count, flags);
    const char **more = adds ? calloc((size_t)count + 1, sizeof *more) : NULL;
    if (!more)
        return FORWARD(program, count, flags);
    for (int i = 0; i < count; i++)
        more[i] = flags[i];
    more[count] = "-lineinfo";
    int result = FORWARD(program, count + 1, more);
    free(more);
    return result;
}

/* CuPy's cache has cubins without PTX from other runs, so deep mode gives it another folder. */
__attribute__((constructor)) static void give_cupy_another_cache(void)
{
    static const char name[] = "/with-lines";
    process_set_up();
    const char *cache = getenv("CUPY_CACHE_DIR"), *home = getenv("HOME");
    char *folder = NULL;
    if (!options_look_inside_kernels() || (cache ? strstr(cache, name) != NULL : !home))
        return;
    if (asprintf(&folder, "%s%s%s", cache ? cache : home, cache ? "" : "/.cupy/kernel_cache",
                 name) > 0) {
        setenv("CUPY_CACHE_DIR", folder, true);
        free(folder);
    }
}
