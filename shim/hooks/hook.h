/*
 * Defines hooks. Each definition is a row of the hook table, which the linker gathers, and yields
 * the export, the pointer to the real function, and the wrapper that a look-up by name gets.
 */
#pragma once

#include "core/base/compiler.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "shim/hooks/pairs.h"
#include "shim/loader/hook_table.h"
#include "shim/process/reentry.h"
#include "shim/process/start.h"

#include <errno.h>
#include <stdatomic.h>

/*
 * Fills the call in, starts spacesan if this is the first, and says whether the call is to be
 * handled. reentry_leave must follow either way.
 */
static inline bool hook_enter(struct call *call, const struct backend *backend, const char *api,
                              unsigned flags, const void *caller)
{
    bool is_handled = reentry_enter(call, backend, api, flags, caller);
    if (call->counted) {
        process_start();
        if (backend->enter)
            backend->enter(call);
    }
    return is_handled;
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
        if (!hook_enter(&call, &(backend), #symbol, flags, __builtin_return_address(0)))    \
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
#define HOOK_WITH_TWIN(backend, result, absent, name, suffix, ...)                          \
    HOOK_HANDLER(result, name, __VA_ARGS__);                                                \
    HOOK_SYMBOL(backend, result, absent, name##suffix, name, HOOK_PER_THREAD, __VA_ARGS__); \
    HOOK(backend, result, absent, 0, name, __VA_ARGS__)
