/* What the parts of deep mode's back end share: one lock, and the rewriter. */
#pragma once

#include "rewriter/rewriter.h"

/*
 * The lock guards all state in this folder, and is held while a kernel is compiled. Take it before
 * the core's lock.
 */
void deep_lock(void);
void deep_unlock_at_scope_end(const bool *unused);
#define DEEP_LOCK                                                                  \
    __attribute__((cleanup(deep_unlock_at_scope_end), unused)) bool deep_locked_ = \
        (deep_lock(), true)

/* Loads the rewriter once. Returns NULL if that fails, and the report says so. Needs the lock. */
const struct rewriter *deep_rewriter(void);
