/* Every free() of the process passes here, so the usual path is one jump. */
#include "shim/process/libc_free.h"

#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/interface/call.h"
#include "shim/loader/lookup.h"
#include "shim/process/ending.h"
#include "shim/process/open_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

enum { SMALLEST_ALIGNMENT = 256 }; /* of a runtime's blocks; most of malloc's have less */

static void first_free(void *memory);
static void (*volatile next_free)(void *) = first_free;
static void (*volatile chosen_free)(void *) = first_free;

static void first_free(void *memory)
{
    static PER_THREAD bool is_looking;
    if (is_looking) /* the look-up frees an old error message, which we let go */
        return;
    is_looking = true;
    next_free = lookup_plainly(RTLD_NEXT, "free");
    if (chosen_free == first_free)
        chosen_free = next_free;
    is_looking = false;
    next_free(memory);
}

/* Done at load, since a look-up from a later free() would wipe the program's dlerror. */
__attribute__((constructor)) static void find_next_free(void)
{
    first_free(NULL);
}

/* A fork holds the lock while it waits for those of libc, which our caller may hold. */
static bool is_stray(uintptr_t address)
{
    if (!forks_try_to_hold_off())
        return false;
    int program_errno = errno;
    bool is_wrong = release_by_libc(&(struct call){.api = "free"}, address);
    forks_allow();
    errno = program_errno;
    return is_wrong;
}

/* This is skipped during a fork, which loses nothing, since the fork has opened all pages. */
static void note_free_of_variable(uintptr_t address)
{
    if (!forks_try_to_hold_off())
        return;
    int program_errno = errno;
    host_object_freeing(&(struct call){.api = "free"}, address);
    forks_allow();
    errno = program_errno;
}

static void watched_free(void *memory)
{
    uintptr_t address = (uintptr_t)memory;
    bool may_look = memory && !core_lock_is_held();
    if (may_look && address % SMALLEST_ALIGNMENT == 0 && FEATURE_IS_ON(libc_free) &&
        !tracking.stopped && !open_calls_outermost() && is_stray(address)) {
        process_halt_if_due();
        return;
    }
    if (may_look && host_object_may_be_mapped(address))
        note_free_of_variable(address);
    next_free(memory);
}

void libc_free_watch(void)
{
    chosen_free = watched_free;
}

HOT EXPORT void free(void *memory)
{
    chosen_free(memory);
}
