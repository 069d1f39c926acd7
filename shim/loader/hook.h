/*
 * Defines hooks. Each definition is a row of the hook table, which the linker gathers, and yields
 * the export, the pointer to the real function, and the wrapper that a look-up by name gets.
 */
#pragma once

#include "core/interface/call.h"
#include "shim/loader/pairs.h"
#include "shim/process/reentry.h"

#include <errno.h>
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))

/*
 * A function reaches the program by linking or by look-up, and another preloaded library may lie
 * on one path and not on the other. So each path has its own wrapper and its own real function.
 */
struct hook {
    const char *name;
    void *exported, *substitute;
    _Atomic(void *) next, looked_up;
};

/* Not strcmp: a sanitizer calls us while its own strcmp is not ready to be used. */
static inline bool hook_is_same_name(const char *a, const char *b)
{
    for (; *a == *b; a++, b++)
        if (!*a)
            return true;
    return false;
}

struct hook *hook_named(const char *name);
/* What to hand out instead of this function, which a look-up by name has found. */
void *hook_substitute(struct hook *hook, void *real);
/* The same for a runtime's own resolver. Says whether the function is one that it exports. */
bool hook_substitute_resolved(void **function);
/* The function of that name that the program would call without us, or NULL. */
void *hook_find_next(const char *name, const void *exported);
/* Before a dlclose: the libraries of the functions that were found must outlast it. */
void hook_pin_libraries(void);

static inline void *hook_next(struct hook *hook)
{
    void *next = hook->next;
    if (!next)
        hook->next = next = hook_find_next(hook->name, hook->exported);
    return next;
}

/* Begins the body of a hook, in which `call` describes the call and FORWARD makes it. */
#define HOOK_HANDLER(result, name, ...)                                \
    static result on_##name(struct call *call __attribute__((unused)), \
                            result (*real)(PARAMETERS(__VA_ARGS__)) AND_PARAMETERS(__VA_ARGS__))

/* The program's errno goes in and comes out, whatever we do before and after. */
#define FORWARD(...)                             \
    __extension__({                              \
        errno = call->program_errno;             \
        __auto_type answer_ = real(__VA_ARGS__); \
        call->program_errno = errno;             \
        call->forwarded = true;                  \
        answer_;                                 \
    })
#define FORWARD_VOID(...) \
    (errno = call->program_errno, real(__VA_ARGS__), (void)(call->program_errno = errno))

/* Holds a hook's signature against the vendor's header, unless the back end has said otherwise. */
#ifndef HOOK_CHECK
#define HOOK_CHECK(declaration) declaration
#endif

/* A file whose hooks are called all the time says HOT. */
#ifndef HOOK_HEAT
#define HOOK_HEAT
#endif

/* Sends a symbol to a handler. `absent` is the result when no library defines the symbol. */
#define HOOK_SYMBOL(backend, result, absent, symbol, handler, flags, ...)                   \
    static struct hook hook_##symbol;                                                       \
    static inline __attribute__((always_inline))                                            \
    result through_##symbol(void *target_ AND_PARAMETERS(__VA_ARGS__))                      \
    {                                                                                       \
        result (*real)(PARAMETERS(__VA_ARGS__)) = target_;                                  \
        struct call call __attribute__((cleanup(reentry_leave)));                           \
        if (!reentry_enter(&call, &(backend), #symbol, flags, __builtin_return_address(0))) \
            return real(ARGUMENTS(__VA_ARGS__));                                            \
        return on_##handler(&call, real AND_ARGUMENTS(__VA_ARGS__));                        \
    }                                                                                       \
    HOOK_HEAT static result substitute_##symbol(PARAMETERS(__VA_ARGS__))                    \
    {                                                                                       \
        return through_##symbol(hook_##symbol.looked_up AND_ARGUMENTS(__VA_ARGS__));        \
    }                                                                                       \
    HOOK_CHECK(result symbol(PARAMETERS(__VA_ARGS__)));                                     \
    EXPORT result exported_##symbol(PARAMETERS(__VA_ARGS__)) __asm__(#symbol);              \
    EXPORT result exported_##symbol(PARAMETERS(__VA_ARGS__))                                \
    {                                                                                       \
        void *next = hook_next(&hook_##symbol);                                             \
        return next ? through_##symbol(next AND_ARGUMENTS(__VA_ARGS__)) : (result)(absent); \
    }                                                                                       \
    static struct hook hook_##symbol                                                        \
        __attribute__((used, section("spacesan_hooks"), aligned(8))) = {                    \
            .name = #symbol, .exported = exported_##symbol, .substitute = substitute_##symbol}

#define HOOK(backend, result, absent, flags, name, ...)                   \
    HOOK_HANDLER(result, name, __VA_ARGS__);                              \
    HOOK_SYMBOL(backend, result, absent, name, name, flags, __VA_ARGS__); \
    HOOK_HANDLER(result, name, __VA_ARGS__)

/* Also hooks the twin for per-thread default streams, whose name ends with the suffix. */
#define HOOK_WITH_TWIN(backend, result, absent, name, suffix, ...)                           \
    HOOK_HANDLER(result, name, __VA_ARGS__);                                                 \
    HOOK_SYMBOL(backend, result, absent, name##suffix, name, GUARD_PER_THREAD, __VA_ARGS__); \
    HOOK(backend, result, absent, 0, name, __VA_ARGS__)
