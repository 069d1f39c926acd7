/* Lists the threads as they start, and reads their masks from /proc. */
#include "core/host/signal_masks.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/base/writer.h"
#include "core/host/modules.h"
#include "core/interface/backend.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct started_thread {
    struct entry entry;
    long id;
    uintptr_t routine;
};

enum { MOST_NEW_THREADS = 4096 };

static PER_PROCESS struct table threads;
/* A new thread only signs in here, since a sanitizer is not ready for it to take locks. */
static PER_PROCESS struct {
    _Atomic long id;
    uintptr_t routine;
} new_threads[MOST_NEW_THREADS];
static PER_PROCESS atomic_size_t signed_in;
static PER_PROCESS size_t listed;

BEFORE_SANITIZERS void signal_masks_add_thread(uintptr_t start_routine)
{
    size_t slot = signed_in++ % MOST_NEW_THREADS;
    new_threads[slot].routine = start_routine;
    new_threads[slot].id = syscall(SYS_gettid);
}

/* False if a thread is missing: it is just signing in, or too many have since the last time. */
static bool list_new_threads(void)
{
    for (; listed < signed_in; listed++) {
        long id = signed_in - listed <= MOST_NEW_THREADS
                      ? atomic_exchange(&new_threads[listed % MOST_NEW_THREADS].id, 0)
                      : 0;
        struct started_thread *thread =
            id ? table_obtain(&threads, &id, sizeof id, sizeof *thread) : NULL;
        if (!thread)
            return false;
        thread->routine = new_threads[listed % MOST_NEW_THREADS].routine;
    }
    return true;
}

/* OpenMP's workers do run the program, but they have the mask of the thread that began them. */
static bool is_of_a_library(uintptr_t routine)
{
    LOADED_MODULES_FOR_EACH(module) {
        if (!span_contains(module->extent, routine))
            continue;
        BACKENDS_FOR_EACH(backend)
            if (module_is_among(module, (*backend)->runtime.modules))
                return true;
        return module->kind == MODULE_COMMUNICATOR || module->kind == MODULE_MPI ||
               module->kind == MODULE_TRANSPORT;
    }
    return false;
}

static bool has_faults(uint64_t mask)
{
    return mask >> (SIGSEGV - 1) & 1;
}

/* False if the thread has ended. */
static bool read_mask(long id, uint64_t *mask)
{
    static const char field[] = "\nSigBlk:";
    static char text[4096]; /* under the lock */
    char name[64];
    struct writer out = writer_open(name, sizeof name, WRITER_NO_FILE);
    writer_format(&out, "task/%ld/status", id);
    long file = host_open_own(name);
    if (file < 0)
        return false;
    long size = syscall(SYS_read, file, text, sizeof text - 1);
    syscall(SYS_close, file);
    text[size > 0 ? size : 0] = '\0';
    const char *line = strstr(text, field);
    *mask = line ? strtoull(line + sizeof field - 1, NULL, 16) : 0;
    return true;
}

bool signal_masks_block_faults(void)
{
    ASSERT_LOCKED();
    uint64_t mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
    if (has_faults(mask) ||
        (syscall(SYS_gettid) != getpid() && read_mask(getpid(), &mask) && has_faults(mask)))
        return true;
    if (!list_new_threads())
        return true;
    modules_discover();
    TABLE_FOR_EACH(struct started_thread, thread, &threads) {
        if (is_of_a_library(thread->routine) || !read_mask(thread->id, &mask))
            table_remove(&threads, thread, sizeof *thread);
        else if (has_faults(mask))
            return true;
    }
    return false;
}
