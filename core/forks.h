/*
 * A child inherits the lock of dl_iterate_phdr as it is, and waits for ever if another thread held
 * it. So a fork waits until spacesan has left such code.
 */
#pragma once

#include <stdbool.h>

bool forks_hold_off(void);
/* Fails while a thread forks, for a caller that may hold a lock which the fork needs. */
bool forks_try_to_hold_off(void);
void forks_allow(const bool *is_held_off);

/* Until the end of the block. It nests, and is safe in a signal handler. */
#define WITHOUT_FORK \
    __attribute__((cleanup(forks_allow), unused)) bool is_held_off_ = forks_hold_off()

/* For pthread_atfork. */
void forks_begin(void);
void forks_end_in_parent(void);
void forks_end_in_child(void);
