/* The table of hooks, which the linker gathers, and their binding to the real functions. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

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
bool hook_substitute_resolved(const char *name, void **function);
/* The function of that name that the program would call without us, or NULL. */
void *hook_find_next(const char *name, const void *exported);
/* The hooks that lead into one library lead into the other from now on, where it has the name. */
void hook_rebind(const char *from_library, const char *to_library);
/* Before a dlclose: the libraries of the functions that were found must outlast it. */
void hook_pin_libraries(void);

static inline void *hook_next(struct hook *hook)
{
    void *next = hook->next;
    if (!next)
        hook->next = next = hook_find_next(hook->name, hook->exported);
    return next;
}
