/* Holds the lock over a fork, so that the child inherits no half-made change. */
#include "shim/process/forking.h"

#include "core/base/compiler.h"
#include "core/base/forks.h"
#include "core/base/lock.h"
#include "core/events/events.h"
#include "shim/process/identity.h"
#include "shim/process/open_calls.h"
#include "shim/process/reentry.h"

#include <pthread.h>

static PER_THREAD bool has_locked_for_fork;

/* The handler of a fault may fork while its thread holds the lock. */
static void before_fork(void)
{
    forks_begin();
    has_locked_for_fork = !core_lock_is_held();
    if (has_locked_for_fork) {
        process_forking();
        core_lock();
    }
}

static void after_fork_in_parent(void)
{
    if (has_locked_for_fork)
        core_unlock();
    forks_end_in_parent();
}

/* A call that a signal's handler has forked in still needs the records that it began with. */
static void after_fork_in_child(void)
{
    if (has_locked_for_fork)
        core_unlock();
    forks_end_in_child();
    if (open_calls_outermost())
        reentry_forget_parent_after_call();
    else
        process_forget_parent();
}

void forking_set_up(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
