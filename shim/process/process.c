/* Starts spacesan lazily, and gives the child of a fork a start of its own. */
#include "shim/process/process.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/dlerror.h"
#include "core/base/forks.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/host/host_malloc.h"
#include "core/interface/backend.h"
#include "shim/delivery/command.h"
#include "shim/delivery/reporter.h"
#include "shim/delivery/snapshots.h"
#include "shim/loader/hook.h"
#include "shim/loader/symbol_tables.h"
#include "shim/process/exits.h"
#include "shim/process/libc_free.h"
#include "shim/process/reentry.h"
#include "shim/process/signal_stacks.h"
#include "shim/process/signals.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t process_id;
static const char *options_text;
static atomic_bool started;
static PER_THREAD bool has_locked_for_fork;

bool process_is_ours(void)
{
    return getpid() == process_id;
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

/* The handler of a fault may fork while its thread holds the lock. */
static void before_fork(void)
{
    forks_begin();
    has_locked_for_fork = !core_lock_is_held();
    if (has_locked_for_fork)
        core_lock();
}

static void after_fork_in_parent(void)
{
    if (has_locked_for_fork)
        core_unlock();
    forks_end_in_parent();
}

void process_forget_parent(void)
{
    tracking_forget_parent();
    process_id = getpid();
}

/* A call that a signal's handler has forked in still needs the records that it began with. */
static void after_fork_in_child(void)
{
    if (has_locked_for_fork)
        core_unlock();
    forks_end_in_child();
    if (reentry_is_within_call())
        reentry_forget_parent_after_call();
    else
        process_forget_parent();
}

/* Called from the constructor, or from a GPU call in another library's that runs before it. */
static void set_up(void)
{
    KEEPING_DLERROR;
    process_id = getpid();
    log_set_up();
    exports_set_up();
    /* A program may write over its environment, to change the title that ps shows. */
    options_text = getenv(OPTIONS_VARIABLE);
    options_text = options_text ? strdup(options_text) : NULL;
    options_parse(&options, options_text, options_keep_quiet);
    paths_remember_directory();
    command_set_up(options_text);
    reporter_set_up();
    signals_set_up();
    signal_stacks_set_up();
    snapshots_set_up();
    exits_set_up();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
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
    if (FEATURE_IS_ON(libc_free))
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
    /* Not under the once: a thread that waits there may hold the loader's lock. */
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

__attribute__((constructor)) static void on_load(void)
{
    int program_errno = errno;
    set_up_once();
    if (syscall(SYS_gettid) == process_id)
        exits_watch_main_thread();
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
