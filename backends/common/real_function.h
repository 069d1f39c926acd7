/* Calls of our own into a runtime, which spacesan is not linked against. */
#pragma once

/*
 * The function that `find(name)` returns, as a pointer of the given type. Each place that uses the
 * macro keeps the answer, and asks again only while it is NULL. Threads that race find the same.
 */
#define REAL_FUNCTION(type, find, name)   \
    __extension__({                       \
        static _Atomic(void *) function_; \
        if (!function_)                   \
            function_ = find(name);       \
        (type) function_;                 \
    })
