/* libunwind, and shortcuts around it: with cold caches it takes 50 ns a frame. */
#include "core/unwinder.h"

#include "core/arena.h"
#include "core/engine.h"
#include "core/memo.h"
#include "core/options.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <string.h>
#include <ucontext.h>

#define QUOTED(name) #name
#define LOAD(library, name) dlsym(library, QUOTED(name))

enum {
    MISSES_TO_LEARN = 3,
    LONGEST_CHAIN = 12,
    ADDRESS_BITS = 48,
    CACHE_LINE = 64,
    USUAL_LINES = 4, /* of a shortcut, after its first */
    MOST_MARKS = 2 * MOST_STACK_DEPTH
};

static _Atomic(__typeof__(unw_backtrace) *) trace;
static _Atomic(__typeof__(unw_init_local) *) begin_walk;
static _Atomic(__typeof__(unw_step) *) step;
static _Atomic(__typeof__(unw_get_reg) *) get_register;

struct shortcut {
    const struct stack *stack;
    size_t count;
    uint64_t marks[]; /* a return address, and above it how many words from the base it lies */
};

void unwinder_start(void)
{
    /* Linked or loaded globally, its _Unwind_* would replace libgcc's and break exceptions. */
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        dlerror();
        engine_fail("cannot load libunwind.so.8, which spacesan needs");
        return;
    }
    begin_walk = LOAD(library, unw_init_local);
    step = LOAD(library, unw_step);
    get_register = LOAD(library, unw_get_reg);
#ifdef __SANITIZE_THREAD__
    /* libunwind frees a thread's cache after TSan has finished with the thread. */
    trace = LOAD(dlopen("libc.so.6", RTLD_NOW), backtrace);
#else
    trace = LOAD(library, unw_backtrace);
#endif
}

size_t unwinder_trace(uintptr_t *frames, size_t most)
{
    return trace ? (*trace)((void **)frames, (int)most) : 0;
}

/* Each match proves the next place to be a return address, so a miss tells which way to go on. */
__attribute__((no_sanitize("address", "thread"))) const struct stack *
unwinder_recognise(const uintptr_t *base, uint64_t *key)
{
    const uint64_t address_mask = (1UL << ADDRESS_BITS) - 1;
    const struct shortcut *shortcut = NULL;
    for (int tries = 0; tries < LONGEST_CHAIN && (shortcut = memo_find(*key)); tries++) {
        for (size_t i = 1; i <= USUAL_LINES; i++) /* or each would be waited for in turn */
            __builtin_prefetch((const char *)shortcut + i * CACHE_LINE);
        const uint64_t *mark = shortcut->marks, *end = mark + shortcut->count;
        while (mark < end && base[*mark >> ADDRESS_BITS] == (*mark & address_mask))
            mark++;
        if (mark == end)
            return shortcut->stack;
        *key = memo_mix(*key + (mark - shortcut->marks), base[*mark >> ADDRESS_BITS]);
    }
    return NULL;
}

/* At the top of its frame, or else the only copy in it: another may be a stale one. */
__attribute__((no_sanitize("address", "thread"))) static const uintptr_t *
find_return_address(const uintptr_t *floor, const uintptr_t *top, uintptr_t address)
{
    const uintptr_t *found = NULL;
    for (const uintptr_t *place = top - 1; place >= floor && found != top - 1; place--) {
        if (*place == address && found)
            return NULL;
        found = *place == address ? place : found;
    }
    return found;
}

/* 0 if a return address is not found. */
static size_t find_marks(const uintptr_t *base, uint64_t *marks, size_t most)
{
    ucontext_t context;
    unw_cursor_t cursor;
    if (getcontext(&context) != 0 || (*begin_walk)(&cursor, (unw_context_t *)&context) != 0)
        return 0;
    size_t count = 0;
    for (const uintptr_t *floor = base; count < most && (*step)(&cursor) > 0;) {
        unw_word_t address = 0, top = 0;
        (*get_register)(&cursor, UNW_REG_IP, &address);
        (*get_register)(&cursor, UNW_REG_SP, &top);
        if (top <= (uintptr_t)base && !count)
            continue;
        if ((top - (uintptr_t)base) / sizeof *base >> (64 - ADDRESS_BITS) ||
            address >> ADDRESS_BITS)
            return 0;
        const uintptr_t *place = find_return_address(floor, (const uintptr_t *)top, address);
        if (!place)
            return 0;
        marks[count++] = (uint64_t)(place - base) << ADDRESS_BITS | address;
        floor = (const uintptr_t *)top;
    }
    return count;
}

COLD void unwinder_learn(const uintptr_t *base, uint64_t key, const struct stack *stack,
                         size_t most)
{
    static _Atomic unsigned char misses[1 << 14];
    /* After a failure the count has to wrap around, which keeps the attempts rare. */
    _Atomic unsigned char *count = &misses[key % LENGTH(misses)];
    if (!stack || !memo_has_room() || ++*count != MISSES_TO_LEARN)
        return;
    uint64_t marks[MOST_MARKS];
    size_t found = find_marks(base, marks, most);
    if (!found)
        return;
    *count = 0;
    engine_lock();
    struct shortcut *shortcut =
        memo_find(key) ? NULL : arena_allocate(sizeof *shortcut + found * sizeof *marks);
    if (shortcut) {
        *shortcut = (struct shortcut){stack, found};
        memcpy(shortcut->marks, marks, found * sizeof *marks);
        memo_add(key, shortcut);
    }
    engine_unlock();
}
