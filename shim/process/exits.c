/* Interposes the kinds of exit, and registers with libc for those that cannot be interposed. */
#include "shim/process/exits.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/host/address_space.h"
#include "core/host/arch.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/process.h"
#include "shim/loader/lookup.h"
#include "shim/process/ending.h"
#include "shim/process/handled_signals.h"
#include "shim/process/identity.h"
#include "shim/process/open_calls.h"
#include "shim/process/paused_timer.h"
#include "shim/process/reentry.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

extern void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

static void (*real_exit)(int), (*real_quick_exit)(int);
static int quick_status;
static PER_PROCESS atomic_bool is_exiting;
/* How this thread ends the process. An exit handler that calls an exit function has live frames. */
static PER_THREAD enum process_end way_out = END_BY_CHOICE;

/* An exit from inside a call is the runtime's way of giving up. */
static int finish(int status)
{
    return process_finish((struct ending){.status = status},
                          open_calls_outermost() ? END_TERMINATED : way_out);
}

/* libc calls exit past our hook when main has returned, but also in errx, error and the like. */
static bool may_exit_from_within_program(void)
{
    return tracking.used && process_is_ours() &&
           (core_lock_is_held() || signals_being_handled() || thread_has_program_frames());
}

/* glibc lets a handler call exit again: the other handlers still run, and streams are flushed. */
static void finish_at_exit(int status, void *unused)
{
    (void)unused;
    if (way_out == END_BY_RETURN && may_exit_from_within_program())
        way_out = END_BY_CHOICE;
    int wanted = finish(status);
    if (wanted != status)
        exit(wanted);
}

static void finish_quickly(void)
{
    int wanted = finish(quick_status);
    if (wanted != quick_status)
        _exit(wanted);
}

/* A sanitizer that has found something ends the process with a system call of its own. */
static void finish_for_sanitizer(void)
{
    process_finish((struct ending){.status = EXIT_FAILURE}, is_exiting ? way_out : END_CRASHED);
}

/* The core takes its last look at GPU memory now, before the runtimes' destructors run. */
NOINLINE static void sweep_runtimes(void)
{
    BACKENDS_FOR_EACH(backend) {
        struct call call = {0};
        if (backend_has_last_work(*backend) && reentry_enter(&call, *backend, "exit", 0, NULL)) {
            if ((*backend)->enter)
                (*backend)->enter(&call);
            backend_do_last_work(&call);
        }
        reentry_leave(&call);
    }
}

static void begin_exit(bool main_has_returned)
{
    if (!process_is_ours())
        return;
    if (!atomic_exchange(&is_exiting, true) && main_has_returned)
        way_out = END_BY_RETURN;
    if (!tracking.used || tracking.stopped || core_lock_is_held())
        return;
    WITH_TIMER_PAUSED;
    const struct delivery *handled = signals_being_handled();
    if (handled)
        thread_exits_from_handler(handled);
    else /* a signal may have interrupted a runtime */
        sweep_runtimes();
    process_exiting(main_has_returned);
}

__attribute__((used)) static void on_exit_call(int status)
{
    way_out = END_BY_CHOICE;
    begin_exit(false);
    (real_exit ? real_exit : (void (*)(int))lookup_real(RTLD_NEXT, "exit"))(status);
    __builtin_unreachable();
}

__attribute__((used)) static void on_quick_exit_call(int status)
{
    way_out = END_BY_CHOICE;
    quick_status = status;
    (real_quick_exit ? real_quick_exit
                     : (void (*)(int))lookup_real(RTLD_NEXT, "quick_exit"))(status);
    __builtin_unreachable();
}

__attribute__((used)) static void on_immediate_exit_call(int status)
{
    way_out = END_BY_CHOICE;
    status = finish(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

/* What earlier calls have left in the gaps of our frames would count as pointers that are held. */
ARCH_WIPING_FUNCTION(exit, on_exit_call);
ARCH_WIPING_FUNCTION(quick_exit, on_quick_exit_call);
ARCH_WIPING_FUNCTION(_exit, on_immediate_exit_call);
ARCH_WIPING_FUNCTION(_Exit, on_immediate_exit_call);

void exits_set_up(void)
{
    real_exit = lookup_real(RTLD_NEXT, "exit");
    real_quick_exit = lookup_real(RTLD_NEXT, "quick_exit");
    on_exit(finish_at_exit, NULL);
    at_quick_exit(finish_quickly);
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(finish_for_sanitizer);
}

static void after_exit_by_libc(void)
{
    begin_exit(!may_exit_from_within_program());
}

static void after_return_from_main(void *unused)
{
    (void)unused;
    after_exit_by_libc();
}

/* Registered this late, the function runs before the destructors when the last thread ends. */
static void after_pthread_exit(void *unused)
{
    (void)unused;
    host_note_main_thread_gone();
    atexit(after_exit_by_libc);
}

/* A return from main runs the thread's C++ destructors first; pthread_exit, those of its keys. */
void exits_watch_main_thread(void)
{
    static pthread_key_t key;
    __cxa_thread_atexit_impl(after_return_from_main, NULL, &__dso_handle);
    if (pthread_key_create(&key, after_pthread_exit) == 0)
        pthread_setspecific(key, &key);
}
