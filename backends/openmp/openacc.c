/* OpenACC is not followed. These hooks on GCC's runtime only name that gap. */
#include "backends/openmp/hooks.h"
#include "core/base/compiler.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "shim/loader/hook_table.h"

#include <stdarg.h>

static void name_gap(const char *api)
{
    struct call call __attribute__((cleanup(reentry_leave)));
    if (hook_enter(&call, &openmp_backend, api, 0, NULL)) {
        tracking_gap("the program uses OpenACC, whose data clauses and regions are not checked");
        tracking_note_use();
    }
}

/* These are passive, so what the runtime asks of CUDA or HIP is checked as usual. */
#define ROUTINE_HOOK(name, ...)                                         \
    HOOK(openmp_backend, void *, NULL, HOOK_PASSIVE, name, __VA_ARGS__) \
    {                                                                   \
        name_gap(#name);                                                \
        return FORWARD(ARGUMENTS(__VA_ARGS__));                         \
    }

ROUTINE_HOOK(acc_malloc, (size_t, size))
ROUTINE_HOOK(acc_copyin, (void *, host), (size_t, size))
ROUTINE_HOOK(acc_create, (void *, host), (size_t, size))

/*
 * A directive's arguments are words, and vary in number with its queues. C cannot pass such a list
 * on, so a fixed number is: what lies beyond the list is the caller's frame, and goes unused.
 */
enum { WORDS_PASSED = 48 };
#define FOUR(at) (at)[0], (at)[1], (at)[2], (at)[3]
#define SIXTEEN(at) FOUR(at), FOUR((at) + 4), FOUR((at) + 8), FOUR((at) + 12)

static void pass_directive_on(struct hook *hook, uintptr_t first, va_list others)
{
    uintptr_t words[WORDS_PASSED] = {first};
    for (size_t i = 1; i < WORDS_PASSED; i++)
        words[i] = va_arg(others, uintptr_t);
    name_gap(hook->name);
    void (*real)(uintptr_t, ...) = hook_next(hook);
    if (real)
        real(SIXTEEN(words), SIXTEEN(words + 16), SIXTEEN(words + 32));
}

#define DIRECTIVE_HOOK(name)                     \
    EXPORT void name(uintptr_t first, ...);      \
    EXPORT void name(uintptr_t first, ...)       \
    {                                            \
        static struct hook hook = {#name, name}; \
        va_list others;                          \
        va_start(others, first);                 \
        pass_directive_on(&hook, first, others); \
        va_end(others);                          \
    }

DIRECTIVE_HOOK(GOACC_parallel_keyed)
DIRECTIVE_HOOK(GOACC_data_start)
DIRECTIVE_HOOK(GOACC_enter_data)
DIRECTIVE_HOOK(GOACC_enter_exit_data)
DIRECTIVE_HOOK(GOACC_declare)
