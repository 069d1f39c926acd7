/* Interns native stacks, and joins them with named ranges, pragmas and interpreted frames. */
#include "core/stacks/stacks.h"

#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/options.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/host/modules.h"
#include "core/interface/call.h"
#include "core/stacks/scopes.h"
#include "core/stacks/unwinder.h"

/* Named ranges can multiply stacks without end, so stacks with ranges have a lower limit. */
enum { MOST_STACKS = 1 << 18, MOST_WITH_RANGES = 1 << 16 };

static struct table stacks, sources;
static _Atomic(const struct interpreter *) interpreter;
static const uintptr_t source_tag = (uintptr_t)1 << 63;

static PER_THREAD bool is_server, is_client;
static PER_PROCESS unsigned client_count; /* under the lock */
static PER_PROCESS _Atomic(const struct stack *) sole_client;

/* A stack's key, in the making. */
struct draft {
    uint64_t scope, files;
    uintptr_t frames[MOST_FRAMES + MOST_INTERPRETED];
};
static struct draft draft; /* under the lock */

/* What a stack keeps behind its frames, outside its key. */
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
    SCOPED_LOCK;
    source.function = intern_name(source.function);
    source.file = intern_name(source.file);
    struct entry *row =
        table_count(&sources) < MOST_STACKS
            ? table_obtain(&sources, &source, sizeof source, sizeof *row + sizeof source)
            : table_find(&sources, &source, sizeof source);
    return row ? (const struct source *)(row + 1) : NULL;
}

const struct source *frame_source(uintptr_t frame)
{
    return frame & source_tag ? (const struct source *)(frame & ~source_tag) : NULL;
}

bool stacks_have_run_out(void)
{
    ASSERT_LOCKED();
    return table_count(&stacks) >= MOST_STACKS;
}

size_t stack_depth(const struct stack *stack)
{
    return (stack->entry.hh.keylen - offsetof(struct draft, frames)) / sizeof *stack->frames;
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

/* Interns the draft. A joined stack shares the version of the modules with its native one. */
static const struct stack *intern(size_t depth, const struct stack *native)
{
    size_t size = offsetof(struct draft, frames) + depth * sizeof *draft.frames;
    struct stack *stack = table_find(&stacks, &draft, size);
    if (stack)
        return stack;
    if (table_count(&stacks) >= (draft.scope ? MOST_WITH_RANGES : MOST_STACKS)) {
        tracking_notice(
            draft.scope ? "there are over 65536 call stacks; later ones lack their ranges"
                        : "the limit of 262144 call stacks was reached; later sites count as one");
        return NULL;
    }
    unsigned long version = native ? stack_modules_version(native) : modules_discover();
    stack =
        table_obtain(&stacks, &draft, size, sizeof stack->entry + size + sizeof(struct trailer));
    if (stack)
        *trailer_of(stack) = (struct trailer){version, draft.scope ? scopes_text() : NULL};
    return stack;
}

/* Leaves out spacesan's frames, which also lie in mid-stack, under handlers and callbacks. */
static const struct stack *intern_trace(const struct trace *trace, size_t first)
{
    size_t depth = 0;
    draft.scope = draft.files = 0;
    for (size_t i = first; i < trace->depth && depth < (size_t)options.stack_depth; i++) {
        const struct module *module = trace->modules[i];
        if (is_ours(trace->frames[i]))
            continue;
        draft.frames[depth++] = trace->frames[i];
        draft.files = memo_mix(draft.files, module ? module->fingerprint + module->stamp : 0);
    }
    return intern(depth, NULL);
}

COLD static const struct stack *unwind(const struct origin *origin, uint64_t key,
                                       unsigned long epoch)
{
    SCOPED_LOCK;
    const struct stack *stack =
        intern_trace(unwinder_walk(origin, options.stack_depth + MOST_OWN_FRAMES / 2), 0);
    if (epoch)
        unwinder_learn(key, stack);
    return stack;
}

HOT NOINLINE static const struct stack *native_stack(const struct call *call)
{
    struct origin origin = unwinder_origin();
    unsigned long epoch = modules_epoch();
    uint64_t key = memo_mix(memo_mix(memo_mix(origin.sp, (uintptr_t)call->api), call->hint), epoch);
    const struct stack *stack = unwinder_recognise(origin.sp, &key);
    if (!stack) {
        stack = unwind(&origin, key, epoch);
        __asm__ volatile(""); /* a tail call would give up the frame that the walk starts from */
    }
    return stack;
}

COLD static const struct stack *join(const struct stack *native, const struct source *pragma,
                                     uint64_t scope, bool is_interpreted,
                                     const struct stack *client)
{
    const struct source *interpreted[MOST_INTERPRETED];
    size_t depth = 0,
           count = is_interpreted ? interpreter->frames(interpreted, MOST_INTERPRETED) : 0;
    SCOPED_LOCK;
    draft.scope = scope;
    draft.files = native->files;
    if (pragma)
        draft.frames[depth++] = (uintptr_t)pragma | source_tag;
    for (size_t i = 0; i < stack_depth(native); i++)
        draft.frames[depth++] = native->frames[i];
    for (size_t i = 0; i < count && interpreted[i]; i++)
        draft.frames[depth++] = (uintptr_t)interpreted[i] | source_tag;
    for (size_t i = 0; client && i < stack_depth(client) && depth < LENGTH(draft.frames); i++)
        if (frame_source(client->frames[i]))
            draft.frames[depth++] = client->frames[i];
    const struct stack *joined = intern(depth, native);
    draft.scope = 0;
    return joined ? joined : intern(depth, native);
}

HOT NOINLINE const struct stack *stack_of(struct call *call)
{
    if (call->unwound)
        return call->stack;
    ASSERT_UNLOCKED();
    call->unwound = true;
    const struct stack *native = call->stack = native_stack(call);
    uint64_t scope = scopes_fingerprint(),
             interpreted = interpreter ? interpreter->fingerprint() : 0;
    const struct stack *client = is_server ? sole_client : NULL;
    if (!native || !(scope || interpreted || call->source || client))
        return native;
    uint64_t key = memo_mix(memo_mix(memo_mix(interpreted, scope), (uintptr_t)native),
                            (uintptr_t)call->source ^ (uintptr_t)client << 16);
    call->stack = memo_find(key);
    if (!call->stack) {
        call->stack = join(native, call->source, scope, interpreted, client);
        SCOPED_LOCK;
        memo_add(key, call->stack);
    }
    return call->stack;
}

void stacks_continue_in_client(void)
{
    is_server = true;
}

/* With several clients nothing tells whom a server works for, so it gets no line of theirs. */
void stacks_begin_client(struct call *call)
{
    if (is_server)
        return;
    const struct stack *stack = stack_of(call);
    SCOPED_LOCK;
    client_count += !is_client; /* an exception may have ended its last wait unseen */
    is_client = true;
    sole_client = client_count == 1 ? stack : NULL;
}

void stacks_end_client(void)
{
    SCOPED_LOCK;
    if (is_client && client_count) {
        client_count--;
        sole_client = NULL;
    }
    is_client = false;
}

static const struct stack *native_stack_of_fault(uintptr_t instruction)
{
    struct origin origin = unwinder_origin();
    SCOPED_LOCK;
    const struct trace *trace = unwinder_walk(&origin, MOST_FRAMES);
    size_t first = 0;
    while (first < trace->depth && trace->frames[first] != instruction + 1)
        first++;
    if (first == trace->depth) { /* the walk did not get out of the handler */
        trace = unwinder_walk(&(struct origin){.pc = instruction}, 1);
        first = 0;
    }
    return intern_trace(trace, first);
}

const struct stack *stack_of_fault(struct call *call, uintptr_t instruction)
{
    const struct stack *native = native_stack_of_fault(instruction);
    call->unwound = true;
    bool is_interpreted = interpreter && interpreter->fingerprint();
    return call->stack =
               native ? join(native, NULL, scopes_fingerprint(), is_interpreted, NULL) : NULL;
}
