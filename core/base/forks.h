/*
 * A child inherits the lock of dl_iterate_phdr as it is, and waits for ever if another thread held
 * it. So a fork waits until spacesan has left such code.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct fork_hold {
    bool is_held_off;
    sigset_t mask;
};

/* Makes forks wait until forks_end_hold. It blocks signals too, since a handler may fork. */
struct fork_hold forks_hold_off(void);
void forks_end_hold(const struct fork_hold *hold);
/* Fails while a thread forks, for a caller that may hold a lock which the fork needs. */
bool forks_try_to_hold_off(void);
void forks_allow(void);

/* Until the end of the block. It nests, and is safe in a signal handler. */
#define WITHOUT_FORK \
    __attribute__((cleanup(forks_end_hold), unused)) struct fork_hold hold_ = forks_hold_off()

/* For pthread_atfork. */
void forks_begin(void);
void forks_end_in_parent(void);
void forks_end_in_child(void);
