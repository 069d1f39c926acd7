/* Knows how glibc lays a thread out: its stack, its static thread-locals, and its descriptor. */
#include "core/checks/leaks/roots.h"

#include "core/base/compiler.h"
#include "core/base/ranges.h"
#include "core/base/rounding.h"
#include "core/heap/heap.h"
#include "core/heap/survey.h"
#include "core/host/address_space.h"
#include "core/host/module.h"
#include "core/host/modules.h"
#include "core/host/thread_list.h"
#include "core/interface/backend.h"

#include <stdio.h>

extern FILE *_IO_list_all; /* the open files, linked by _chain */
extern void _dl_get_tls_static_info(size_t *size, size_t *alignment) __attribute__((weak));

/* Offsets from the thread pointer, of the descriptor's part with the keys and start routine. */
#ifdef __x86_64__
enum { DESCRIPTOR_START = 0x40, DESCRIPTOR_END = 0x700, VECTOR_AT = WORD, LOCALS_LIE_BELOW = true };
#else
enum { DESCRIPTOR_START = -0x740, DESCRIPTOR_END = 0, VECTOR_AT = 0, LOCALS_LIE_BELOW = false };
#endif

enum { RED_ZONE = 128 }; /* a function may keep its locals this far below the stack pointer */
enum { VECTOR_ENTRY = 2 * WORD, MOST_HOLES = 32, MOST_FILES = 1 << 16 };

PER_THREAD uintptr_t thread_start_routine;
PER_THREAD struct span thread_signal_stack;
PER_THREAD uintptr_t thread_interrupted_stack;

/* Copies that thread's value of one of our thread-locals. */
static void read_local(void *into, const struct thread *thread, const void *ours, size_t size)
{
    host_read(into, thread->pointer + ((uintptr_t)ours - (uintptr_t)__builtin_thread_pointer()),
              size);
}

static const struct backend *backend_of(const struct module *module)
{
    BACKENDS_FOR_EACH(backend) {
        if (module_is_among(module, (*backend)->runtime.modules))
            return *backend;
    }
    return NULL;
}

enum module_role roots_role(const struct module *module)
{
    if (module->kind == MODULE_LIBC || module->kind == MODULE_ALLOCATOR ||
        span_contains(module->extent, (uintptr_t)roots_role))
        return ROLE_SYSTEM;
    return backend_of(module) ? ROLE_RUNTIME : ROLE_PROGRAM;
}

static struct span descriptor_of(const struct thread *thread)
{
    return (struct span){thread->pointer + DESCRIPTOR_START, thread->pointer + DESCRIPTOR_END};
}

/* Only a runtime whose device may be the CPU runs the program's code on its threads. */
static bool is_started_by_runtime(const struct thread *thread, bool runs_program)
{
    uintptr_t words[(DESCRIPTOR_END - DESCRIPTOR_START) / WORD] = {0};
    size_t count = host_read(words, descriptor_of(thread).start, sizeof words) / WORD;
    read_local(words, thread, &thread_start_routine, WORD);
    LOADED_MODULES_FOR_EACH(module) {
        const struct backend *backend = backend_of(module);
        for (size_t i = 0; backend && backend->runtime.may_use_heap == runs_program && i < count;
             i++)
            if (span_contains(module->extent, words[i]) &&
                !span_contains(module->globals, words[i]))
                return true;
    }
    return false;
}

bool roots_thread_is_foreign(const struct thread *thread)
{
    return is_started_by_runtime(thread, false);
}

bool roots_thread_is_worker(const struct thread *thread)
{
    return !thread->is_main && is_started_by_runtime(thread, true);
}

static struct span static_locals_of(const struct thread *thread)
{
    enum { WHOLE_DESCRIPTOR = 0x900 }; /* which the size includes where the locals lie below it */
    size_t size = WHOLE_DESCRIPTOR, alignment = 0;
    if (_dl_get_tls_static_info)
        _dl_get_tls_static_info(&size, &alignment);
    return LOCALS_LIE_BELOW
               ? (struct span){thread->pointer + WHOLE_DESCRIPTOR - size, thread->pointer}
               : (struct span){thread->pointer + VECTOR_ENTRY, thread->pointer + size};
}

/* The static thread-locals and the descriptor, which lie on top of every stack but the main one. */
static struct span top_of(const struct thread *thread)
{
    struct span locals = static_locals_of(thread), descriptor = descriptor_of(thread);
    return LOCALS_LIE_BELOW ? (struct span){locals.start, descriptor.end}
                            : (struct span){descriptor.start, locals.end};
}

void roots_exclude_thread(struct heap *heap, const struct thread *thread)
{
    const struct area *area = (struct area *)ranges_containing(&heap->areas, thread->pointer);
    struct span span = top_of(thread);
    if (area && area->guard_size && !thread->is_main)
        span = (struct span){area->range.start, round_up(span.end, SMALLEST_PAGE)};
    /* The size of the thread-locals is rounded up, so they may seem to begin in a neighbour. */
    const struct range *before = ranges_floor(&heap->regions, thread->pointer);
    if (before && range_end(before) > span.start)
        span.start = range_end(before);
    heap_add_region(heap, span, REGION_EXCLUDED);
    struct span signal_stack = {0};
    read_local(&signal_stack, thread, &thread_signal_stack, sizeof signal_stack);
    heap_add_region(heap, signal_stack, REGION_EXCLUDED);
}

void roots_exclude_stdio_buffers(struct heap *heap)
{
    uintptr_t file = (uintptr_t)_IO_list_all;
    /* The count ends a walk that has strayed into a file which another thread closed. */
    for (int i = 0; file && i < MOST_FILES; i++) {
        uintptr_t start = heap_read(heap, file + offsetof(FILE, _IO_buf_base));
        struct object buffer = survey_object_at(heap, start);
        if (buffer.mark)
            *buffer.mark |= MARK_REACHABLE;
        file = heap_read(heap, file + offsetof(FILE, _chain));
    }
}

/* The memory around an address in a stack, which may also be a heap object or a global. */
static struct span stack_around(struct heap *heap, uintptr_t address)
{
    struct object object = survey_object_at(heap, address);
    if (object.mark)
        return (struct span){object.start, object.start + object.size};
    const struct range *range = ranges_containing(&heap->regions, address);
    if (range)
        return (struct span){range->start, range_end(range)};
    struct mapping mapping = host_mapping_at(address);
    return (struct span){mapping.start, mapping.end};
}

void roots_visit_stack(struct heap *heap, const struct thread *thread, root_visitor *visit,
                       void *data)
{
    struct span home = heap->main_stack;
    if (!thread->is_main) {
        home.end = top_of(thread).start;
        home.start = stack_around(heap, home.end - 1).start;
    }
    uintptr_t pointer = thread->stack_pointer, interrupted = 0;
    read_local(&interrupted, thread, &thread_interrupted_stack, sizeof interrupted);
    if (span_contains(home, interrupted - RED_ZONE) && !span_contains(home, pointer))
        home.start = interrupted - RED_ZONE;
    if (span_contains(home, pointer))
        home.start = pointer;
    else if (pointer) /* it runs a coroutine, or a handler on a stack of its own */
        visit(data, (struct span){pointer, stack_around(heap, pointer).end});
    visit(data, home);
}

/* Visits the parts of the span that lie in none of the holes. */
static void visit_around(struct span span, const struct span *holes, size_t count,
                         root_visitor *visit, void *data)
{
    while (span.start < span.end) {
        struct span first = {span.end, span.end};
        for (size_t i = 0; i < count; i++)
            if (holes[i].end > span.start && holes[i].start < first.start)
                first = holes[i];
        visit(data, (struct span){span.start, first.start});
        span.start = first.end;
    }
}

/* The thread's vector has an entry for each module, which points to that module's thread-locals. */
void roots_visit_thread_locals(struct heap *heap, const struct thread *thread, root_visitor *visit,
                               void *data)
{
    uintptr_t vector = heap_read(heap, thread->pointer + VECTOR_AT);
    size_t length = heap_read(heap, vector - VECTOR_ENTRY), count = 0;
    struct span holes[MOST_HOLES];
    LOADED_MODULES_FOR_EACH(module) {
        if (!module->tls_id || module->tls_id > length)
            continue;
        uintptr_t start = heap_read(heap, vector + module->tls_id * VECTOR_ENTRY);
        struct span locals = {start, start + module->tls_size};
        if (!start || start == UINTPTR_MAX) /* the thread has not used them */
            continue;
        if (roots_role(module) == ROLE_PROGRAM)
            visit(data, locals);
        else if (count < MOST_HOLES)
            holes[count++] = locals;
    }
    /* A library that was loaded later may have static ones that the vector does not show. */
    visit_around(static_locals_of(thread), holes, count, visit, data);
    visit(data, descriptor_of(thread));
}
