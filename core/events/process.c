/* The start of threads, the exit, and signals. */
#include "core/interface/process.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/access/early_reads.h"
#include "core/checks/access/faults.h"
#include "core/checks/access/host_access.h"
#include "core/checks/access/stale_on_host.h"
#include "core/checks/access/tensor_zones.h"
#include "core/checks/leaks/leaks.h"
#include "core/checks/leaks/roots.h"
#include "core/events/events.h"
#include "core/host/address_space.h"
#include "core/host/signal_masks.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/stacks/stacks.h"
#include "core/stacks/unwinder.h"
#include "core/strict/sweeps.h"

BEFORE_SANITIZERS void thread_started(uintptr_t routine)
{
    thread_start_routine = routine;
    signal_masks_add_thread(routine);
}

void thread_serves_others(void)
{
    stacks_continue_in_client();
}

void thread_awaits_service(struct call *call)
{
    stacks_begin_client(call);
}

void thread_service_ended(void)
{
    stacks_end_client();
}

BEFORE_SANITIZERS void thread_signal_stack_set(uintptr_t start, size_t size)
{
    thread_signal_stack = (struct span){start, start + size};
}

void thread_exits_from_handler(const struct delivery *handled)
{
    thread_interrupted_stack = handled->stack_pointer;
}

void process_forking(void)
{
    early_reads_end_all();
    host_pages_open();
}

bool backend_has_last_work(const struct backend *backend)
{
    return sweep_has_work(backend) || tensor_zones_have_work(backend);
}

void backend_do_last_work(struct call *call)
{
    sweep_all(call, 0);
    tensor_zones_read_remaining(call);
}

void process_exiting(bool main_has_returned)
{
    early_reads_end_all();
    host_pages_open();
    leaks_search_before_exit(main_has_returned);
}

void process_aborting(void)
{
    faults_explain_abort();
}

bool host_fault_concerns_core(uintptr_t address)
{
    return early_reads_may_explain(address) || stale_on_host_may_explain_unlocked(address) ||
           host_access_is_forbidden(address);
}

bool host_faulted(struct host_fault fault)
{
    return early_reads_faulted(fault) || stale_on_host_faulted_unlocked(fault) ||
           host_access_faulted(fault);
}

bool thread_stack_passes(uintptr_t first, uintptr_t last)
{
    uintptr_t frames[MOST_FRAMES];
    size_t depth = unwinder_trace(frames, LENGTH(frames));
    for (size_t i = 0; i < depth; i++)
        if (frames[i] >= first && frames[i] <= last)
            return true;
    return false;
}

/*
 * Once main has returned, exit's frames follow directly on those with which libc started the
 * thread. So a stack that enters libc twice has the program's frames in between. A stack that
 * cannot be followed to its end may have them too.
 */
bool thread_has_program_frames(void)
{
    struct origin origin = unwinder_origin();
    if (!core_lock_patiently())
        return false;
    const struct trace *trace = unwinder_walk(&origin, MOST_FRAMES);
    unsigned entries_into_libc = 0;
    bool was_in_libc = false;
    for (size_t i = 0; i < trace->depth; i++) {
        bool is_in_libc = trace->modules[i] && trace->modules[i]->kind == MODULE_LIBC;
        entries_into_libc += is_in_libc && !was_in_libc;
        was_in_libc = is_in_libc;
    }
    bool answer = entries_into_libc > 1 || !trace->is_complete;
    core_unlock();
    return answer;
}
