/* What the code asks of the compiler. */
#pragma once

/* Marks a zero-initialised variable that a forked child must not inherit. */
#define PER_PROCESS __attribute__((section("spacesan_state")))
/* A thread-local. The default model may call malloc on first use, which a signal handler cannot
 * afford. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
/*
 * A hook runs with cold caches, so its cost is the memory that it touches. HOT inlines its usual
 * path into one piece. NOINLINE keeps one copy of a function that all hooks share, and COLD moves a
 * rare path out of the way.
 */
#define HOT __attribute__((hot, flatten))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))

/* It runs on a new thread, before a sanitizer that was loaded first has heard of that thread. */
#define BEFORE_SANITIZERS __attribute__((no_sanitize("thread")))

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A symbol that the program sees, in place of libc's or a runtime's. All others are hidden. */
#define EXPORT __attribute__((visibility("default")))
