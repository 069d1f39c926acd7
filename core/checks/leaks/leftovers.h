/* Leaks that are certain before the process ends, since their owner has gone. Needs the lock. */
#pragma once

#include "core/interface/operations.h"

/* The pool is ending: reports what it has handed out and not got back. */
void leftovers_report_pool(const struct pool *pool);
/* The framework is shutting down: reports the views that are left. */
void leftovers_report_views(void);
