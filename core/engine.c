/* The core's lock, its notices, and the reset after a fork. */
#include "core/engine.h"

#include "core/log.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { PATIENCE_MILLISECONDS = 5000 };

PER_PROCESS struct engine engine;
static PER_PROCESS pthread_mutex_t mutex;
static PER_THREAD volatile sig_atomic_t holding, deferred_signal;

extern char __start_spacesan_state[], __stop_spacesan_state[];

void engine_lock(void)
{
    holding = true;
    pthread_mutex_lock(&mutex);
}

void engine_unlock(void)
{
    pthread_mutex_unlock(&mutex);
    holding = false;
    if (deferred_signal) {
        int number = deferred_signal;
        deferred_signal = 0;
        raise(number);
    }
}

bool engine_lock_patiently(void)
{
    for (int waited = 0; !holding && waited < PATIENCE_MILLISECONDS; waited++) {
        if (pthread_mutex_trylock(&mutex) == 0) {
            holding = true;
            return true;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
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
