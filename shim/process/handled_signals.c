/* Notes each delivery, and believes the note only while the interrupted frame is on the stack. */
#include "shim/process/handled_signals.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/events/events.h"
#include "core/host/address_space.h"
#include "core/interface/process.h"
#include "shim/process/roomy_stack.h"

/* A handler may leave by longjmp, so these count only while the stack bears them out. */
static PER_THREAD struct delivery handled_fault, handled_signal;

static _Atomic(const struct delivery *) latest_fault; /* of any thread */

struct search {
    struct span code;
    bool is_found;
};

static void search_stack(void *data)
{
    struct search *search = data;
    search->is_found = thread_stack_passes(search->code.start, search->code.end);
}

/* The unwinder takes the lock, and needs more stack than a handler may have. */
bool thread_is_running(struct span code)
{
    struct search search = {code};
    if (!core_lock_is_held())
        roomy_stack_call(search_stack, &search);
    return search.is_found;
}

static bool is_being_handled(const struct delivery *delivery)
{
    uintptr_t frame = delivery->instruction + 1; /* as the unwinder gives an interrupted one */
    return delivery->number && thread_is_running((struct span){frame, frame});
}

const struct delivery *signals_being_handled(void)
{
    return is_being_handled(&handled_fault)    ? &handled_fault
           : is_being_handled(&handled_signal) ? &handled_signal
                                               : NULL;
}

static struct delivery *note_for(const struct delivery *delivery)
{
    return delivery->is_fault ? &handled_fault : &handled_signal;
}

struct delivery handled_signals_enter(const struct delivery *delivery)
{
    struct delivery *note = note_for(delivery), outer = *note;
    *note = *delivery;
    if (delivery->is_fault)
        latest_fault = note;
    return outer;
}

void handled_signals_leave(const struct delivery *delivery, struct delivery outer)
{
    *note_for(delivery) = outer;
}

/* The other thread may have ended, so its note is read with care. */
bool handled_signals_latest_fault(struct delivery *fault)
{
    return host_read(fault, (uintptr_t)latest_fault, sizeof *fault) == sizeof *fault;
}
