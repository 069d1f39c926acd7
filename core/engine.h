/* The state that all of the core shares: its lock, its totals, and whether it still tracks. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a zero-initialised variable that a forked child must not inherit. */
#define PER_PROCESS __attribute__((section("spacesan_state")))
/* The default model may call malloc on first use, which a signal handler cannot afford. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
/* A hook runs with cold caches, so its usual path is kept in one piece, and the rest apart. */
#define HOT __attribute__((hot, flatten))
#define APART __attribute__((noinline))      /* with HOT: one copy, which all hooks keep warm */
#define COLD __attribute__((cold, noinline)) /* and made small instead of fast */
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

struct engine {
    struct {
        uint64_t allocations, frees, copies, memsets, launches, resources;
    } totals;
    struct {
        uint64_t guarded, zoned, plain;
    } strict_blocks;
    atomic_bool device_faulted; /* and that has been explained; a reset ends it */
    atomic_bool must_halt;
    atomic_bool has_paddings;
    atomic_bool used;       /* the process did something worth a report */
    atomic_bool stopped;    /* calls now pass through unseen */
    atomic_bool incomplete; /* something may have gone unseen */
};
extern struct engine engine;

/* Reads first, since an atomic store is slow, and this is on the path of every call. */
static inline void engine_note_use(void)
{
    if (!engine.used)
        engine.used = true;
}

/* One lock guards the core. Never unwind, or call a runtime or the loader, while holding it. */
void engine_lock(void);
void engine_unlock(void);
/* For a process that is ending: gives up instead of waiting for a holder that will never go on. */
bool engine_lock_patiently(void);
bool engine_held_here(void);
/* Sleeps for less than a second. Unlike libc's sleeps, it is no cancellation point. */
void engine_nap(long nanoseconds);
/* Whether a signal has interrupted the lock's holder, and so has to stay blocked for now. */
bool engine_defers_signals(void);
void engine_unblock_at_unlock(int number);

/* Adds a sentence to the report, once. The text must outlive the process. */
COLD void engine_notice(const char *text);
/* A notice of something that spacesan could not see: the report is marked incomplete. */
void engine_gap(const char *text);
/* The notices and gaps in the order in which they came, and then NULL. */
const char *engine_nth_notice(size_t index);
/* Says so once and stops tracking. The program runs on. */
COLD void engine_fail(const char *text);
#define ENGINE_OUT_OF_MEMORY "spacesan ran out of memory for its own records"

/* Zeroes every PER_PROCESS variable, the lock among them. */
void engine_forget_parent(void);
