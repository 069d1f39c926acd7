/* The core's lock, its notices, and the reset after a fork. */
#include "core/engine.h"

#include "core/log.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 5000, SPINS = 20000, YIELDS = 20 };

struct notices {
    _Atomic(const char *) texts[127];
    _Atomic(struct notices *) next;
};

PER_PROCESS struct engine engine;
static PER_PROCESS struct notices notices;
static PER_PROCESS _Alignas(64) atomic_bool is_locked;
static PER_THREAD volatile sig_atomic_t holding;
static PER_THREAD _Atomic uint64_t deferred_signals; /* as the kernel keeps a set of them */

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

void engine_unlock(void)
{
    atomic_store_explicit(&is_locked, false, memory_order_release);
    stop_holding();
}

bool engine_lock_patiently(void)
{
    for (int waited = 0; !holding && waited < PATIENCE_MILLISECONDS; waited++) {
        holding = true;
        if (try_lock())
            return true;
        stop_holding();
        engine_nap(1000000);
    }
    return false;
}

bool engine_held_here(void)
{
    return holding;
}

bool engine_defers_signals(void)
{
    return holding || deferred_signals;
}

void engine_unblock_at_unlock(int number)
{
    deferred_signals |= UINT64_C(1) << (number - 1);
}

/* Notices come from any thread, with or without the lock, so their pages are not the arena's. */
static struct notices *page_after(struct notices *page)
{
    struct notices *none = NULL, *fresh = NULL;
    if (!page->next)
        fresh =
            mmap(NULL, sizeof *fresh, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED)
        engine.incomplete = true;
    else if (fresh && !atomic_compare_exchange_strong(&page->next, &none, fresh))
        munmap(fresh, sizeof *fresh);
    return page->next;
}

void engine_notice(const char *text)
{
    for (struct notices *page = &notices; page; page = page_after(page)) {
        for (size_t i = 0; i < LENGTH(page->texts); i++) {
            const char *present = NULL;
            if (atomic_compare_exchange_strong(&page->texts[i], &present, text) || present == text)
                return;
        }
    }
}

const char *engine_nth_notice(size_t index)
{
    const struct notices *page = &notices;
    for (; page && index >= LENGTH(page->texts); index -= LENGTH(page->texts))
        page = page->next;
    return page ? page->texts[index] : NULL;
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
}
