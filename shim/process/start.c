/* Does at load only what cannot wait, and the rest at the first GPU call. */
#include "shim/process/start.h"

#include "core/base/cancellation.h"
#include "core/base/compiler.h"
#include "core/base/dlerror.h"
#include "core/base/launcher.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/writer.h"
#include "core/host/host_malloc.h"
#include "core/interface/backend.h"
#include "shim/delivery/command.h"
#include "shim/delivery/reporter.h"
#include "shim/delivery/snapshots.h"
#include "shim/loader/symbol_tables.h"
#include "shim/process/exec.h"
#include "shim/process/exits.h"
#include "shim/process/forking.h"
#include "shim/process/identity.h"
#include "shim/process/inheritance.h"
#include "shim/process/libc_free.h"
#include "shim/process/signal_stacks.h"
#include "shim/process/signals.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *options_text;
static atomic_bool started;

/* Called from the constructor, or from a GPU call in another library's that runs before it. */
static void set_up(void)
{
    KEEPING_DLERROR;
    process_claim_state();
    log_set_up();
    symbol_tables_set_up();
    /* A program may write over its environment, to change the title that ps shows. */
    options_text = getenv(OPTIONS_VARIABLE);
    options_text = options_text ? strdup(options_text) : NULL;
    options_parse(&options, options_text, options_keep_quiet);
    paths_remember_directory();
    command_set_up(options_text);
    reporter_set_up();
    launcher_set_up();
    exec_set_up();
    inheritance_set_up(command_library()); /* after all that read our variables: it may hide them */
    signals_set_up();
    signal_stacks_set_up();
    snapshots_set_up();
    exits_set_up();
    forking_set_up();
}

void process_set_up(void)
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
    if (FEATURE_IS_ON(libc_free) || FEATURE_IS_ON(stale_data))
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
    process_set_up();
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

extern void __tsan_init(void) __attribute__((weak));

/*
 * A preloaded ThreadSanitizer may not have started yet, and crashes if the loader is asked for a
 * thread-local before it has. Every instrumented library starts it this way.
 */
__attribute__((constructor(101))) static void start_thread_sanitizer(void)
{
    if (__tsan_init)
        __tsan_init();
}

__attribute__((constructor)) static void on_load(void)
{
    int program_errno = errno;
    process_set_up();
    if (syscall(SYS_gettid) == getpid())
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
