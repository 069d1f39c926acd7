/* The rewriter's library lies beside this one, wherever that was installed. */
#include "backends/cuda/deep/state.h"

#include "core/base/compiler.h"
#include "core/base/dlerror.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static PER_PROCESS pthread_mutex_t mutex;

void deep_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void deep_unlock_at_scope_end(const bool *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mutex);
}

static char own_folder[PATH_MAX];

/* This runs early, since the path may be relative and the program may change its directory. */
__attribute__((constructor)) static void note_own_folder(void)
{
    Dl_info own;
    if (dladdr(own_folder, &own) && realpath(own.dli_fname, own_folder))
        *strrchr(own_folder, '/') = '\0';
}

const struct rewriter *deep_rewriter(void)
{
    static const struct rewriter *rewriter;
    static bool has_tried;
    if (has_tried)
        return rewriter;
    has_tried = true;
    if (KERNEL_FEATURE_IS_ON(kernel_init) && !FEATURE_IS_ON(poison))
        tracking_notice("kernels' reads of unwritten global memory are not found without poison=1");
    KEEPING_DLERROR;
    char *path = NULL;
    if (!*own_folder)
        note_own_folder();
    void *library =
        asprintf(&path, "%s/" REWRITER_LIBRARY, own_folder) > 0 ? dlopen(path, RTLD_NOW) : NULL;
    free(path);
    if (!(rewriter = library ? lookup_real(library, "spacesan_rewriter") : NULL))
        tracking_gap("no kernel was checked inside: " REWRITER_LIBRARY
                     ", or libzstd or liblz4 for it, could not be loaded");
    return rewriter;
}
