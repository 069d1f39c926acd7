/* Takes stacks with libunwind, and interns them. */
#include "core/stacks.h"

#include "core/engine.h"
#include "core/modules.h"
#include "core/names.h"
#include "core/options.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>

enum { MOST_STACKS = 1 << 17, MOST_OWN_FRAMES = 8 };

static __typeof__(unw_backtrace) *unwind;
static struct table stacks, sources;
static const uintptr_t source_tag = (uintptr_t)1 << 63;

/* The linker's names for the bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

void stacks_start(void)
{
    /* Linked or loaded globally, its _Unwind_* would replace libgcc's and break exceptions. */
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    unwind = library ? dlsym(library, "unw_backtrace") : NULL;
    if (!unwind) {
        dlerror();
        engine_fail("cannot load libunwind.so.8, which spacesan needs");
    }
}

static bool is_ours(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

const struct source *source_intern(struct source source)
{
    engine_lock();
    source.function = names_intern(source.function);
    source.file = names_intern(source.file);
    struct entry *row =
        table_count(&sources) < MOST_STACKS
            ? table_obtain(&sources, &source, sizeof source, sizeof *row + sizeof source)
            : table_find(&sources, &source, sizeof source);
    engine_unlock();
    return row ? (const struct source *)(row + 1) : NULL;
}

const struct source *frame_source(uintptr_t frame)
{
    return frame & source_tag ? (const struct source *)(frame & ~source_tag) : NULL;
}

size_t stack_depth(const struct stack *stack)
{
    return stack->entry.hh.keylen / sizeof *stack->frames;
}

/* It lies behind the frames, where it is no part of the key. */
unsigned long stack_modules_version(const struct stack *stack)
{
    return stack->frames[stack_depth(stack)];
}

static const struct stack *intern(const uintptr_t *frames, size_t depth)
{
    size_t size = depth * sizeof *frames;
    engine_lock();
    struct stack *stack = table_find(&stacks, frames, size);
    bool full = table_count(&stacks) >= MOST_STACKS;
    engine_unlock();
    if (stack)
        return stack;
    if (full) {
        engine_notice("the limit of 131072 call stacks was reached; later sites count as one");
        return NULL;
    }
    unsigned long version = modules_refresh(false);
    engine_lock();
    stack = table_obtain(&stacks, frames, size, sizeof *stack + size + sizeof *frames);
    if (stack)
        stack->frames[depth] = version;
    engine_unlock();
    return stack;
}

const struct stack *stack_of(struct call *call)
{
    if (call->unwound || !unwind)
        return call->stack;
    uintptr_t frames[MOST_STACK_DEPTH + MOST_OWN_FRAMES];
    long first = 0, end = unwind((void **)frames, (int)options.stack_depth + MOST_OWN_FRAMES);
    while (first < end && is_ours(frames[first]))
        first++;
    /* No return address has the tag, but a damaged stack may. */
    for (long i = first; i < end; i++)
        frames[i] &= ~source_tag;
    if (call->source && first > 0)
        frames[--first] = (uintptr_t)call->source | source_tag;
    long depth = end - first < options.stack_depth ? end - first : options.stack_depth;
    call->unwound = true;
    call->stack = intern(frames + first, depth);
    return call->stack;
}

const struct stack *stack_of_fault(struct call *call, uintptr_t instruction)
{
    uintptr_t frames[MOST_STACK_DEPTH + MOST_OWN_FRAMES];
    long first = 0,
         end = unwind ? unwind((void **)frames, (int)options.stack_depth + MOST_OWN_FRAMES) : 0;
    while (first < end && frames[first] - instruction + 1 > 2)
        first++;
    if (first == end) {
        first = 0;
        end = 1;
    }
    frames[first] = instruction + 1; /* as if it were a return address */
    call->unwound = true;
    return call->stack = intern(frames + first, end - first);
}
