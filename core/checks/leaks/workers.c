/* Unwinds each worker, and looks for a frame of the program's. */
#include "core/checks/leaks/workers.h"

#include "core/base/lock.h"
#include "core/checks/leaks/roots.h"
#include "core/host/module.h"
#include "core/host/thread_list.h"
#include "core/stacks/unwinder.h"

/* Wrappers of pthread_create, such as ours, may lie between a thread's start and the runtime. */
static bool is_runtimes_alone(const struct trace *trace)
{
    bool is_inside_runtime = false;
    for (size_t i = trace->depth; i-- > 0;) {
        const struct module *module = trace->modules[i];
        enum module_role role = module ? roots_role(module) : ROLE_PROGRAM;
        if (role == ROLE_PROGRAM ||
            (role == ROLE_SYSTEM && is_inside_runtime && module->kind != MODULE_LIBC))
            return false;
        is_inside_runtime |= role == ROLE_RUNTIME;
    }
    return is_inside_runtime;
}

static bool is_idle(const struct thread *worker)
{
    if (!worker->stack_pointer)
        return false;
    struct origin origin = {.pc = worker->frame.pc,
                            .sp = worker->frame.sp,
                            .fp = worker->frame.fp,
                            .link = worker->frame.link};
    const struct trace *trace = unwinder_walk(&origin, MOST_FRAMES);
    return trace->is_complete && is_runtimes_alone(trace);
}

/* While one is busy, tasks may be queued, and any worker's stack may be what leads to them. */
bool workers_are_idle(const struct thread_list *threads)
{
    ASSERT_LOCKED();
    if (roots_thread_is_worker(&threads->caller))
        return false;
    for (const struct thread *thread = threads->others; thread; thread = thread->next)
        if (!thread->is_foreign && roots_thread_is_worker(thread) && !is_idle(thread))
            return false;
    return true;
}
