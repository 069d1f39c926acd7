/*
 * The one handler of all signals.
 *
 * The kernel calls it in place of the program's handlers, and of the default of each fatal signal.
 * It goes through these steps, and stops at the first that applies:
 *  1. If the thread holds the core's lock, the signal is postponed until the unlock.
 *  2. The core looks at a fault or an abort. A fault of its own making is mended.
 *  3. If the default would end the process, the report is made and the signal is sent again.
 *  4. Otherwise the program's handler runs.
 * The handler may run on a tiny stack, so it does all larger work on a roomy one.
 */
#include "shim/process/signals.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/host/deliveries.h"
#include "core/interface/process.h"
#include "shim/loader/lookup.h"
#include "shim/loader/real_signals.h"
#include "shim/process/actions.h"
#include "shim/process/ending.h"
#include "shim/process/handled_signals.h"
#include "shim/process/identity.h"
#include "shim/process/open_calls.h"
#include "shim/process/postponed_signals.h"
#include "shim/process/roomy_stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

struct event {
    struct delivery delivery;
    siginfo_t *info;
    ucontext_t *context;
    bool is_mended;
};

static struct span abort_code;

/* A fault's handler that passes it on by kill() has it delivered to some other thread. */
static bool is_passed_on(const struct event *event, struct delivery *fault)
{
    return event->info->si_code == SI_USER && event->info->si_pid == getpid() &&
           handled_signals_latest_fault(fault) && fault->number == event->delivery.number;
}

static void report(void *data)
{
    const struct event *event = data;
    const struct delivery *cause = signals_being_handled();
    struct delivery fault;
    if (!cause || !signal_is_crash(cause->number))
        cause = is_passed_on(event, &fault) ? &fault : &event->delivery;
    process_finish_by_signal(event->delivery.number, cause, event->context);
}

static void report_and_die(void *data)
{
    const struct event *event = data;
    int number = event->delivery.number;
    report(data);
    signals_set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigdelset(&event->context->uc_sigmask, number); /* sigsuspend may have let it in */
    if (!signal_send_again(event->info))
        raise(number);
}

static void explain_abort(void *unused)
{
    (void)unused;
    process_aborting();
}

static void explain_access(void *data)
{
    struct event *event = data;
    event->is_mended = host_faulted(
        (struct host_fault){event->delivery.address, event->delivery.instruction,
                            arch_fault_is_write(event->context), open_calls_outermost()});
    if (event->is_mended)
        process_halt_in_handler_if_due(event->context);
}

/* Says whether the fault was of spacesan's own making, and is mended. */
static bool explain(struct event *event)
{
    int number = event->delivery.number;
    if (!signal_is_crash(number) || !tracking.used || !process_is_ours() || core_lock_is_held())
        return false;
    if (number == SIGABRT)
        roomy_stack_call(explain_abort, NULL);
    else if ((number == SIGSEGV || number == SIGBUS) && event->delivery.is_fault &&
             host_fault_concerns_core(event->delivery.address))
        roomy_stack_call(explain_access, event);
    return event->is_mended;
}

static bool has_changed_stacks(const struct event *event)
{
    const stack_t *stack = &event->context->uc_stack;
    uintptr_t start = (uintptr_t)stack->ss_sp;
    return (uintptr_t)event->context - start < stack->ss_size &&
           event->delivery.stack_pointer - start >= stack->ss_size;
}

/*
 * Has the signal delivered again, on the stack that the program's handler expects. If that stack is
 * full, the process dies, since the kernel would have killed it without us.
 */
static void return_to_threads_stack(void *data)
{
    enum { SMALLEST_SIGNAL_FRAME = 1024 };
    const struct event *event = data;
    char byte = 0;
    if (delivery_is_stack_overflow(&event->delivery) &&
        !host_read(&byte, event->delivery.stack_pointer - SMALLEST_SIGNAL_FRAME, 1)) {
        report_and_die(data);
        return;
    }
    actions_stop_borrowing();
    signal_send_again(event->info);
}

/* The program's handler to run, or NULL if the signal has been dealt with. */
static signal_handler *dispatch(struct event *event)
{
    int number = event->delivery.number;
    if (actions_borrow_signal_stack(number) && has_changed_stacks(event)) {
        return_to_threads_stack(event);
        return NULL;
    }
    if (explain(event))
        return NULL;
    sighandler_t handler = actions_deliver(number);
    if (handler == SIG_DFL && signal_is_fatal_by_default(number))
        roomy_stack_call(report_and_die, event);
    /* The kernel, too, passes all three arguments to either kind of handler. */
    return handler == SIG_DFL || handler == SIG_IGN ? NULL : (signal_handler *)(void *)handler;
}

/* A handler has raised its signal again at the default, or abort() is about to, behind our back. */
NOINLINE static bool is_doomed(int number)
{
    sigset_t pending;
    return (actions_handler_of(number) == SIG_DFL && sigpending(&pending) == 0 &&
            sigismember(&pending, number)) ||
           (number == SIGABRT && thread_is_running(abort_code));
}

static void deliver(int number, siginfo_t *info, void *context)
{
    int program_errno = errno;
    struct event event = {delivery_of(number, info, context), info, context};
    signal_handler *handler = dispatch(&event);
    if (handler)
        host_pages_open(); /* the handler may run with faults blocked */
    errno = program_errno;
    if (!handler)
        return;

    struct delivery outer = handled_signals_enter(&event.delivery);
    handler(number, info, context);
    program_errno = errno;
    if (signal_is_crash(number) && is_doomed(number))
        roomy_stack_call(report, &event);
    handled_signals_leave(&event.delivery, outer);
    errno = program_errno;
}

NOINLINE static void deliver_postponed(int number, void *context)
{
    siginfo_t info;
    if (signal_take_postponed(number, &info))
        deliver(number, &info, context);
}

/* A handler that forks, exits or jumps away must not find the lock held by its thread. */
static bool is_postponed(int number, siginfo_t *info, ucontext_t *context)
{
    int program_errno = errno;
    bool is = core_lock_defers_signals() && number != SIGABRT &&
              !delivery_of(number, info, context).is_fault && signal_postpone(info, context);
    errno = program_errno;
    return is;
}

static void handle(int number, siginfo_t *info, void *context)
{
    if (is_postponed(number, info, context))
        return;
    if (number >= SIGRTMIN)
        deliver_postponed(number, context);
    if (!signal_is_placeholder(info))
        deliver(number, info, context);
}

void signals_set_up(void)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    void *start = lookup_real(RTLD_NEXT, "abort");
    if (dladdr1(start, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        abort_code = (struct span){(uintptr_t)start, (uintptr_t)start + symbol->st_size};
    actions_set_up();
}

void signals_install(void)
{
    actions_take_over(handle);
}
