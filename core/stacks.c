/* Interns native stacks, and joins them with what the program says of itself. */
#include "core/stacks.h"
#include "core/cancellation.h"

#include "core/engine.h"
#include "core/memo.h"
#include "core/modules.h"
#include "core/names.h"
#include "core/options.h"
#include "core/scopes.h"
#include "core/unwinder.h"

enum { MOST_STACKS = 1 << 17, MOST_JOINED = MOST_STACKS / 2, MOST_OWN_FRAMES = 8 };

static struct table stacks, sources;
static _Atomic(const struct interpreter *) interpreter;
static const uintptr_t source_tag = (uintptr_t)1 << 63;

/* A stack's key, in the making. */
struct draft {
    uint64_t scope;
    uintptr_t frames[MOST_STACK_DEPTH + MOST_OWN_FRAMES + MOST_INTERPRETED];
};

/* It lies behind the frames, where it is no part of the key. */
struct trailer {
    unsigned long modules_version;
    const char *scope;
};

/* The linker's names for the bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

void stacks_add_interpreter(const struct interpreter *added)
{
    interpreter = added;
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
    return (stack->entry.hh.keylen - sizeof stack->scope) / sizeof *stack->frames;
}

static struct trailer *trailer_of(const struct stack *stack)
{
    return (struct trailer *)(stack->frames + stack_depth(stack));
}

unsigned long stack_modules_version(const struct stack *stack)
{
    return trailer_of(stack)->modules_version;
}

const char *stack_scope(const struct stack *stack)
{
    return stack && stack->scope ? trailer_of(stack)->scope : NULL;
}

static const struct stack *intern(const struct draft *draft, size_t depth, size_t limit)
{
    size_t size = sizeof draft->scope + depth * sizeof *draft->frames;
    engine_lock();
    struct stack *stack = table_find(&stacks, draft, size);
    bool full = table_count(&stacks) >= limit;
    engine_unlock();
    if (stack)
        return stack;
    if (full) {
        engine_notice(
            limit == MOST_STACKS
                ? "the limit of 131072 call stacks was reached; later sites count as one"
                : "there are over 65536 call stacks; later ones lack ranges and Python frames");
        return NULL;
    }
    unsigned long version = modules_refresh(false);
    engine_lock();
    stack = table_obtain(&stacks, draft, size, sizeof stack->entry + size + sizeof(struct trailer));
    if (stack && !trailer_of(stack)->modules_version)
        *trailer_of(stack) = (struct trailer){version, draft->scope ? scopes_text() : NULL};
    engine_unlock();
    return stack;
}

COLD static const struct stack *unwind(void)
{
    struct draft draft;
    size_t first = 0, depth = 0;
    size_t end = unwinder_trace(draft.frames, options.stack_depth + MOST_OWN_FRAMES);
    while (first < end && is_ours(draft.frames[first]))
        first++;
    /* No return address has the tag, but a damaged stack may. */
    while (first < end && depth < (size_t)options.stack_depth)
        draft.frames[depth++] = draft.frames[first++] & ~source_tag;
    draft.scope = 0;
    return intern(&draft, depth, MOST_STACKS);
}

HOT APART static const struct stack *native_stack(const struct call *call)
{
    const uintptr_t *base = __builtin_frame_address(0);
    uint64_t key = memo_mix(memo_mix((uintptr_t)base, (uintptr_t)call->api), call->hint);
    const struct stack *stack = unwinder_recognise(base, &key);
    if (!stack) {
        WITHOUT_CANCELLATION; /* libunwind tests addresses by writing them to a pipe */
        stack = unwind();
        unwinder_learn(base, key, stack, options.stack_depth + MOST_OWN_FRAMES);
        __asm__ volatile(""); /* a tail call would give up the frame that the base is in */
    }
    return stack;
}

COLD static const struct stack *join(const struct stack *native, const struct source *pragma,
                                     uint64_t scope, bool is_interpreted)
{
    struct draft draft = {scope};
    const struct source *interpreted[MOST_INTERPRETED];
    size_t depth = 0,
           count = is_interpreted ? interpreter->frames(interpreted, MOST_INTERPRETED) : 0;
    if (pragma)
        draft.frames[depth++] = (uintptr_t)pragma | source_tag;
    for (size_t i = 0; i < stack_depth(native); i++)
        draft.frames[depth++] = native->frames[i];
    for (size_t i = 0; i < count && interpreted[i]; i++)
        draft.frames[depth++] = (uintptr_t)interpreted[i] | source_tag;
    const struct stack *joined = intern(&draft, depth, MOST_JOINED);
    return joined ? joined : native;
}

HOT APART const struct stack *stack_of(struct call *call)
{
    if (call->unwound)
        return call->stack;
    call->unwound = true;
    const struct stack *native = call->stack = native_stack(call);
    uint64_t scope = scopes_fingerprint(),
             interpreted = interpreter ? interpreter->fingerprint() : 0;
    if (!native || !(scope || interpreted || call->source))
        return native;
    uint64_t key = memo_mix(memo_mix(memo_mix(interpreted, scope), (uintptr_t)native),
                            (uintptr_t)call->source);
    call->stack = memo_find(key);
    if (!call->stack) {
        call->stack = join(native, call->source, scope, interpreted);
        engine_lock();
        memo_add(key, call->stack);
        engine_unlock();
    }
    return call->stack;
}

const struct stack *stack_of_fault(struct call *call, uintptr_t instruction)
{
    struct draft draft = {0};
    size_t first = 0, end = unwinder_trace(draft.frames, options.stack_depth + MOST_OWN_FRAMES);
    while (first < end && draft.frames[first] - instruction + 1 > 2)
        first++;
    size_t depth = first < end ? end - first : 1;
    memmove(draft.frames, draft.frames + first, depth * sizeof *draft.frames);
    draft.frames[0] = instruction + 1; /* as if it were a return address */
    call->unwound = true;
    const struct stack *native = intern(&draft, depth, MOST_STACKS);
    bool is_interpreted = interpreter && interpreter->fingerprint();
    return call->stack = native ? join(native, NULL, scopes_fingerprint(), is_interpreted) : NULL;
}
