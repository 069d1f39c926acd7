/* The core's lock, its notices, and the reset after a fork. */
#include "core/engine.h"

#include "core/log.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 5000, SPINS = 20000, YIELDS = 20 };

PER_PROCESS struct engine engine;
static PER_PROCESS _Alignas(64) atomic_bool is_locked;
static PER_THREAD volatile sig_atomic_t holding, deferred_signal;

extern char __start_spacesan_state[], __stop_spacesan_state[];

static bool try_lock(void)
{
    return !atomic_load_explicit(&is_locked, memory_order_relaxed) &&
           !atomic_exchange_explicit(&is_locked, true, memory_order_acquire);
}

void engine_nap(long nanoseconds)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

/* The lock is held for less time than a mutex takes to put a thread to sleep and wake it. */
COLD static void wait_for_lock(void)
{
    for (unsigned tries = 0; !try_lock(); tries++) {
        if (tries >= SPINS + YIELDS)
            engine_nap(50000); /* the holder may have a lower priority, or be writing a report */
        else if (tries >= SPINS)
            sched_yield();
    }
}

void engine_lock(void)
{
    holding = true;
    if (!try_lock())
        wait_for_lock();
}

COLD static void raise_deferred_signal(void)
{
    int number = deferred_signal;
    deferred_signal = 0;
    raise(number);
}

void engine_unlock(void)
{
    atomic_store_explicit(&is_locked, false, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    holding = false;
    if (deferred_signal)
        raise_deferred_signal();
}

bool engine_lock_patiently(void)
{
    for (int waited = 0; !holding && waited < PATIENCE_MILLISECONDS; waited++) {
        if (try_lock()) {
            holding = true;
            return true;
        }
        engine_nap(1000000);
    }
    return false;
}

bool engine_held_here(void)
{
    return holding;
}

void engine_defer_signal(int number)
{
    deferred_signal = number;
}

void engine_notice(const char *text)
{
    for (size_t i = 0; i < LENGTH(engine.notices); i++) {
        const char *present = NULL;
        if (atomic_compare_exchange_strong(&engine.notices[i], &present, text) || present == text)
            return;
    }
}

const char *engine_nth_notice(size_t index)
{
    return index < LENGTH(engine.notices) ? engine.notices[index] : NULL;
}

void engine_gap(const char *text)
{
    engine.incomplete = true;
    engine_notice(text);
}

void engine_fail(const char *text)
{
    engine.used = true;
    engine_gap(text);
    if (!atomic_exchange(&engine.stopped, true))
        log_line("%s; tracking stops here and the program runs on", text);
}

void engine_forget_parent(void)
{
    memset(__start_spacesan_state, 0,
           (uintptr_t)__stop_spacesan_state - (uintptr_t)__start_spacesan_state);
    holding = false;
    deferred_signal = 0;
}
