/* Judges by a sample: others export glibc's names, and a program that is not PIE moves them. */
#include "core/host_malloc.h"

#include "core/host.h"

#include <stdlib.h>

extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
extern int __sanitizer_get_ownership(const volatile void *object) __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *object) __attribute__((weak));

enum { SAMPLE_SIZE = 1000 };

static enum host_malloc in_use;

static bool follows_chunk_header(uintptr_t sample)
{
    const size_t chunk = SAMPLE_SIZE + WORD, unsplit_rest = 16;
    size_t header = 0;
    return host_read(&header, sample - WORD, WORD) &&
           (header & ~(size_t)CHUNK_FLAGS) - chunk <= unsplit_rest;
}

void host_malloc_identify(void)
{
    void *sample = calloc(1, SAMPLE_SIZE);
    /* LeakSanitizer alone has the same functions, but aborts on a stray address. */
    if ((__asan_init || __tsan_init) && __sanitizer_get_ownership(sample))
        in_use = MALLOC_SANITIZER;
    else if (follows_chunk_header((uintptr_t)sample))
        in_use = MALLOC_GLIBC;
    free(sample);
}

enum host_malloc host_malloc(void)
{
    return in_use;
}

size_t host_malloc_ask_sanitizer(uintptr_t start)
{
    const void *object = (const void *)start;
    return __sanitizer_get_ownership(object) ? __sanitizer_get_allocated_size(object) : 0;
}
