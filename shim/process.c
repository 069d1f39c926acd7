/* Starts spacesan lazily, and makes sure that every way of ending leads to a report. */
#include "shim/process.h"

#include "core/cancellation.h"
#include "core/engine.h"
#include "core/host_access.h"
#include "core/host_malloc.h"
#include "core/leaks.h"
#include "core/loader.h"
#include "core/log.h"
#include "core/options.h"
#include "core/paths.h"
#include "core/sweeps.h"
#include "core/unwinder.h"
#include "core/waste.h"
#include "shim/command.h"
#include "shim/guard.h"
#include "shim/hook.h"
#include "shim/interim.h"
#include "shim/libc_free.h"
#include "shim/lookup.h"
#include "shim/reporter.h"
#include "shim/signals.h"
#include "shim/snapshots.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pid_t process_id;
static const char *options_text;
static atomic_bool started;
static int quick_status;
static PER_PROCESS _Atomic long finishing_thread;
static PER_PROCESS atomic_bool is_exiting, finished, has_failed;

bool process_is_ours(void)
{
    return getpid() == process_id;
}

int process_finish(struct ending ending, bool killed)
{
    if (!engine.used || !process_is_ours())
        return ending.status;
    WITHOUT_CANCELLATION;
    long self = syscall(SYS_gettid), first = 0;
    if (!atomic_compare_exchange_strong(&finishing_thread, &first, self)) {
        while (first != self && !finished) /* or this thread would end the process mid-report */
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        return has_failed ? (int)options.error_exitcode : ending.status;
    }
    sigset_t before;
    signals_block_all(&before);
    if (!engine_held_here()) /* or a snapshot that waits for us would be waited for */
        command_lock();
    bool locked = engine_lock_patiently();
    if (locked && !killed) {
        engine_unlock();
        leaks_prepare_verdict();
        locked = engine_lock_patiently();
    }
    if (locked && killed)
        host_access_confirm();
    if (locked)
        waste_judge();
    if (locked)
        leaks_judge(killed);
    else
        engine_gap("the process ended in the middle of spacesan's own work; leaks are unknown");
    engine.stopped = true;
    has_failed = reporter_deliver(ending) && options.error_exitcode;
    finished = true;
    if (locked)
        engine_unlock();
    command_unlock();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_failed ? (int)options.error_exitcode : ending.status;
}

COLD static void note_first_use(void)
{
    WITHOUT_CANCELLATION;
    reporter_announce();
    snapshots_start();
}

void process_note_use(void)
{
    static PER_PROCESS atomic_bool is_noted;
    if (!is_noted && !atomic_exchange(&is_noted, true))
        note_first_use();
}

COLD void process_halt_if_due(void)
{
    if (!engine.must_halt || engine.stopped)
        return;
    WITHOUT_CANCELLATION;
    engine.must_halt = false;
    if (options.suppressions[0] && interim_count(ANY_ERROR) == 0)
        return;
    int status = options.error_exitcode ? (int)options.error_exitcode : EXIT_FAILURE;
    engine_notice("halt_on_error stopped the program at its first error");
    fflush(stdout);
    process_finish((struct ending){.status = status}, true);
    _exit(status);
}

/* An exit from inside a call is the runtime's way of giving up. */
static int finish(int status)
{
    return engine.used ? process_finish((struct ending){.status = status},
                                        signals_handling_fatal() || guard_is_within_call())
                       : status;
}

/* glibc lets a handler call exit again: the other handlers still run, and streams are flushed. */
static void finish_at_exit(int status, void *unused)
{
    (void)unused;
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

extern void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

/* A sanitizer that has found something ends the process with a system call of its own. */
static void finish_for_sanitizer(void)
{
    process_finish((struct ending){.status = EXIT_FAILURE}, !is_exiting);
}

static void begin_exit(void *unused)
{
    (void)unused;
    is_exiting = true;
    if (!engine.used || finished || !process_is_ours() || engine_held_here())
        return;
    /* The runtimes still work, which they may not after the first destructor. */
    BACKENDS_FOR_EACH(backend) {
        struct call call = {0};
        if (sweep_has_work(*backend) && !signals_handling_fatal() &&
            guard_enter(&call, *backend, "exit", 0, NULL))
            sweep_all(&call, 0);
        guard_leave(&call);
    }
    leaks_exit_begins();
}

EXPORT void exit(int status)
{
    begin_exit(NULL);
    void (*real)(int) = lookup_real(RTLD_NEXT, "exit");
    real(status);
    __builtin_unreachable();
}

EXPORT void quick_exit(int status)
{
    quick_status = status;
    void (*real)(int) = lookup_real(RTLD_NEXT, "quick_exit");
    real(status);
    __builtin_unreachable();
}

EXPORT void _exit(int status)
{
    status = finish(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

static void after_fork_in_child(void)
{
    engine_forget_parent();
    process_id = getpid();
}

/* Called from the constructor, or from a GPU call in another library's that runs before it. */
static void set_up(void)
{
    KEEPING_DLERROR;
    process_id = getpid();
    log_set_up();
    /* A program may write over its environment, to change the title that ps shows. */
    options_text = getenv(OPTIONS_VARIABLE);
    options_text = options_text ? strdup(options_text) : NULL;
    options_parse(&options, options_text, options_keep_quiet);
    paths_remember_directory();
    command_set_up(options_text);
    reporter_set_up();
    signals_set_up();
    snapshots_set_up();
    /* Registered this early, it runs after the destructors of the program and its libraries. */
    on_exit(finish_at_exit, NULL);
    at_quick_exit(finish_quickly);
    if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(finish_for_sanitizer);
    pthread_atfork(engine_lock, engine_unlock, after_fork_in_child);
}

static void set_up_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

static void complain(const char *message)
{
    log_line("%s: %s", OPTIONS_VARIABLE, message);
}

static void start(void)
{
    static struct options again; /* now that the process concerns us, its mistakes do too */
    options_parse(&again, options_text, complain);
    if (PART_IS_ON(libc_free))
        libc_free_watch();
    host_malloc_identify();
    signals_install();
    started = true;
}

COLD static void start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    WITHOUT_CANCELLATION;
    KEEPING_DLERROR;
    set_up_once();
    unwinder_start(); /* not under the once: a thread that waits there may hold the loader's lock */
    BACKENDS_FOR_EACH(backend) {
        if ((*backend)->start)
            (*backend)->start();
    }
    pthread_once(&once, start);
}

void process_start(void)
{
    if (!started)
        start_once();
}

extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

__attribute__((constructor)) static void on_load(void)
{
    int program_errno = errno;
    set_up_once();
    /* A return from main runs the thread's destructors first, and never passes our exit(). */
    if (syscall(SYS_gettid) == process_id)
        __cxa_thread_atexit_impl(begin_exit, NULL, &__dso_handle);
    if (options.help) {
        char buffer[4096];
        struct writer out = writer_open(buffer, sizeof buffer, STDERR_FILENO);
        writer_format(&out, "Options of spacesan, as in %s=name=value:name=value\n",
                      OPTIONS_VARIABLE);
        options_list(&out);
        writer_flush(&out);
    }
    errno = program_errno;
}
