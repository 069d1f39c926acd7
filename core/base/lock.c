/* A spin lock that puts off the signals which arrive while it is held. */
#include "core/base/lock.h"

#include "core/base/compiler.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 5000, SPINS = 20000, YIELDS = 20 };

static PER_PROCESS _Alignas(64) atomic_bool is_locked;
static PER_PROCESS atomic_bool is_abandoned;
static PER_THREAD volatile sig_atomic_t holding;
static PER_THREAD _Atomic uint64_t deferred_signals; /* as the kernel keeps a set of them */

static bool try_lock(void)
{
    return !atomic_load_explicit(&is_locked, memory_order_relaxed) &&
           !atomic_exchange_explicit(&is_locked, true, memory_order_acquire);
}

void yield_until_zero(const atomic_int *count)
{
    ASSERT_UNLOCKED();
    while (*count)
        sched_yield();
}

void nap(long nanoseconds)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

/* The lock is held for less time than a mutex takes to put a thread to sleep and wake it. */
COLD static void wait_for_lock(void)
{
    for (unsigned tries = 0; !try_lock(); tries++) {
        if (tries >= SPINS + YIELDS)
            nap(50000); /* the holder may have a lower priority, or be writing a report */
        else if (tries >= SPINS)
            sched_yield();
    }
}

void core_lock(void)
{
    assert(!holding);
    holding = true;
    if (!try_lock())
        wait_for_lock();
}

COLD static void unblock_deferred_signals(void)
{
    uint64_t signals = atomic_exchange(&deferred_signals, 0);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, NULL, sizeof signals);
}

static void stop_holding(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    holding = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&deferred_signals, memory_order_relaxed))
        unblock_deferred_signals();
}

void core_unlock(void)
{
    atomic_store_explicit(&is_locked, false, memory_order_release);
    stop_holding();
}

bool core_lock_patiently(void)
{
    for (int waited = 0; !holding && waited < PATIENCE_MILLISECONDS; waited++) {
        holding = true;
        if (try_lock())
            return true;
        stop_holding();
        nap(1000000);
    }
    is_abandoned = true;
    return false;
}

bool core_lock_is_held(void)
{
    return holding;
}

bool core_lock_defers_signals(void)
{
    return holding || deferred_signals;
}

void core_lock_unblock_at_unlock(int number)
{
    deferred_signals |= UINT64_C(1) << (number - 1);
}

bool core_lock_covers_caller(void)
{
    return holding || is_abandoned;
}

void core_lock_forget_parent(void)
{
    holding = false;
}
