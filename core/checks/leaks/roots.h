/* The roots of the leak search: which globals, and which parts of a thread. Needs the lock. */
#pragma once

#include "core/base/compiler.h"
#include "core/heap/heap.h"
#include "core/host/address_space.h"
#include "core/host/module.h"
#include "core/host/thread_list.h"

enum module_role {
    ROLE_PROGRAM,
    ROLE_RUNTIME, /* its tables name every block */
    ROLE_SYSTEM,  /* libc or an allocator, whose tables lead to every object, or spacesan */
};
enum module_role roots_role(const struct module *module);

/* For whoever wraps pthread_create to set: what the thread runs, and the stack that we gave it. */
extern PER_THREAD uintptr_t thread_start_routine;
extern PER_THREAD struct span thread_signal_stack;
/* The stack pointer that a signal met, if its handler is ending the process. */
extern PER_THREAD uintptr_t thread_interrupted_stack;

/* Whether a GPU runtime started the thread, which then runs none of the program's code. */
bool roots_thread_is_foreign(const struct thread *thread);
/* Whether OpenMP's runtime started the thread, to run parts of the program. */
bool roots_thread_is_worker(const struct thread *thread);
/* Keeps a pointer into the thread's stack or thread-locals from being taken for one into a pool. */
void roots_exclude_thread(struct heap *heap, const struct thread *thread);

/* Marks the buffers of stdio as reachable, so that their stale bytes are not scanned from libc. */
void roots_exclude_stdio_buffers(struct heap *heap);

typedef void root_visitor(void *data, struct span span);
/* Visits the live part of the stack, or all of it if the stack pointer is not known. */
void roots_visit_stack(struct heap *heap, const struct thread *thread, root_visitor *visit,
                       void *data);
/* Visits the program's thread-locals, and the values of pthread keys. */
void roots_visit_thread_locals(struct heap *heap, const struct thread *thread, root_visitor *visit,
                               void *data);
