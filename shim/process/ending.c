/* The last checks and the report, which one thread makes while the others are kept from exiting. */
#include "shim/process/ending.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/host/deliveries.h"
#include "core/interface/process.h"
#include "shim/delivery/command.h"
#include "shim/delivery/interim.h"
#include "shim/delivery/reporter.h"
#include "shim/loader/hook_table.h"
#include "shim/process/handled_signals.h"
#include "shim/process/identity.h"
#include "shim/process/open_calls.h"
#include "shim/process/paused_timer.h"
#include "shim/process/roomy_stack.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct finish {
    struct ending ending;
    struct last_moment moment;
};

static PER_PROCESS _Atomic long finishing_thread;
static PER_PROCESS atomic_bool finished, has_failed, is_dying;

/*
 * Holds back a second thread that wants to exit. If the first is dying of a signal, the second must
 * not end the process with another status.
 */
static void wait_for_report(void)
{
    enum { MILLISECOND = 1000000, MILLISECONDS_TO_DIE = 5000 };
    while (!finished)
        nap(MILLISECOND);
    for (int waited = 0; is_dying && waited < MILLISECONDS_TO_DIE; waited++)
        nap(MILLISECOND);
}

static void report(void *data)
{
    struct finish *finish = data;
    WITHOUT_CANCELLATION;
    long self = syscall(SYS_gettid), first = 0;
    if (!atomic_compare_exchange_strong(&finishing_thread, &first, self)) {
        if (first != self)
            wait_for_report();
        return;
    }
    WITH_TIMER_PAUSED;
    is_dying = finish->ending.signal;
    /* A snapshot may hold the command's lock while it waits for the core's, which we then hold. */
    if (!core_lock_is_held())
        command_lock();
    finish->moment.open_call = open_calls_outermost();
    final_report_begin(&finish->moment);
    has_failed = reporter_deliver(finish->ending) && options.error_exitcode;
    finished = true;
    final_report_end();
    command_unlock();
}

static bool has_report_to_make(void)
{
    return tracking.used && process_is_ours();
}

/* An exit from the handler of a fault is a crash, although no signal ends the process. */
static void note_handler(struct finish *finish)
{
    const struct delivery *handled = signals_being_handled();
    if (handled && signal_is_crash(handled->number) &&
        (handled->is_fault || finish->ending.status != 0)) {
        finish->moment.crash = handled;
        finish->moment.end = END_CRASHED;
    } else if (finish->moment.end == END_CRASHED) {
        tracking_gap("a sanitizer stopped the process at an error of its own; leaks are unknown");
    } else if (handled) {
        thread_exits_from_handler(handled);
        finish->moment.end = END_TERMINATED;
    }
}

/* The search for pointers begins above this frame, whose gaps may hold stale addresses. */
NOINLINE static void report_from_here(struct ending ending, enum process_end end)
{
    struct finish finish = {
        .ending = ending,
        .moment = {.end = end, .stack_pointer = (uintptr_t)__builtin_dwarf_cfa()}};
    note_handler(&finish);
    roomy_stack_call(report, &finish);
}

int process_finish(struct ending ending, enum process_end end)
{
    if (!has_report_to_make())
        return ending.status;
    __builtin_unwind_init(); /* puts the program's registers where the search finds them */
    report_from_here(ending, end);
    return has_failed ? (int)options.error_exitcode : ending.status;
}

void process_finish_by_signal(int number, const struct delivery *cause, const ucontext_t *context)
{
    const struct delivery *crash = signal_is_crash(cause->number) ? cause : NULL;
    if (has_report_to_make())
        report(&(struct finish){.ending.signal = number,
                                .moment = {.end = crash ? END_CRASHED : END_TERMINATED,
                                           .context = context,
                                           .crash = crash}});
}

/* The status to halt with, or 0. */
static int decide_on_halt(void)
{
    if (!tracking.must_halt || tracking.stopped)
        return 0;
    tracking.must_halt = false;
    if (options.suppressions[0] && interim_count(ANY_ERROR) == 0)
        return 0;
    tracking_notice("halt_on_error stopped the program at its first error");
    return options.error_exitcode ? (int)options.error_exitcode : EXIT_FAILURE;
}

COLD void process_halt_if_due(void)
{
    WITHOUT_CANCELLATION;
    int status = decide_on_halt();
    if (!status)
        return;
    if (ftrylockfile(stdout) == 0) { /* its holder may be waiting for a reader */
        fflush(stdout);
        funlockfile(stdout);
    }
    process_finish((struct ending){.status = status}, END_TERMINATED);
    _exit(status);
}

void process_halt_in_handler_if_due(const ucontext_t *context)
{
    int status = decide_on_halt();
    if (!status)
        return;
    report(&(struct finish){.ending.status = status,
                            .moment = {.end = END_TERMINATED, .context = context}});
    _exit(status);
}
