/* The one lock that guards the core's state. docs/architecture.md gives the order of all locks. */
#pragma once

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Never call a runtime or the loader while holding it. It is not recursive. */
void core_lock(void);
void core_unlock(void);

static inline void core_unlock_at_scope_end(const bool *unused)
{
    (void)unused;
    core_unlock();
}

/* Holds the lock until the end of the enclosing block. */
#define SCOPED_LOCK \
    __attribute__((cleanup(core_unlock_at_scope_end), unused)) bool locked_ = (core_lock(), true)

/* A function opens with one of these to state its contract. Only test builds check them. */
#define ASSERT_LOCKED() assert(core_lock_covers_caller())
#define ASSERT_UNLOCKED() assert(!core_lock_is_held())

/* For a process that is ending: gives up instead of waiting for a holder that will never go on. */
bool core_lock_patiently(void);
/* Whether the calling thread holds the lock. */
bool core_lock_is_held(void);
/* Also true once core_lock_patiently has given up, since the last report then goes without it. */
bool core_lock_covers_caller(void);
/* In a forked child, whose copy of the lock has just been zeroed. */
void core_lock_forget_parent(void);

/* Whether a signal has interrupted the lock's holder, and so has to stay blocked for now. */
bool core_lock_defers_signals(void);
void core_lock_unblock_at_unlock(int number);

/* Waits until a count of threads that are at some short task is 0. Call it without the lock. */
void yield_until_zero(const atomic_int *count);
/* Sleeps for less than a second. Unlike libc's sleeps, it is no cancellation point. */
void nap(long nanoseconds);
