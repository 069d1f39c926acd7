/*
 * Allocates a sample and looks at it. The address of malloc would not tell: other allocators export
 * glibc's names, and a program that is not PIE has an address of its own for it.
 */
#include "core/host/host_malloc.h"

#include "core/base/lock.h"
#include "core/host/address_space.h"

#include <stdlib.h>

typedef const char *locator(void *address, char *name, size_t name_size, void **start,
                            size_t *size);
extern locator __asan_locate_address __attribute__((weak));
extern locator __tsan_locate_address __attribute__((weak));
extern int __sanitizer_get_ownership(const volatile void *object) __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *object) __attribute__((weak));

enum { SAMPLE_SIZE = 1000 };

static enum host_malloc in_use;
static uintptr_t cache_key;

static bool follows_chunk_header(uintptr_t sample)
{
    const size_t chunk = SAMPLE_SIZE + WORD, unsplit_rest = 16;
    size_t header = 0;
    /* A header that is too small wraps around in the subtraction, and fails the test too. */
    return host_read(&header, sample - WORD, WORD) &&
           (header & ~(size_t)CHUNK_FLAGS) - chunk <= unsplit_rest;
}

/* What glibc's free leaves in the second word of an object. */
static uintptr_t word_after_free(size_t size)
{
    void *sample = malloc(size);
    volatile uintptr_t address = (uintptr_t)sample;
    uintptr_t word = 0;
    free(sample);
    host_read(&word, address + WORD, WORD);
    return word;
}

void host_malloc_identify(void)
{
    ASSERT_UNLOCKED();
    void *sample = calloc(1, SAMPLE_SIZE);
    /* LeakSanitizer alone has the same functions, but aborts on a stray address. */
    if ((__asan_locate_address || __tsan_locate_address) && __sanitizer_get_ownership(sample))
        in_use = MALLOC_SANITIZER;
    else if (follows_chunk_header((uintptr_t)sample))
        in_use = MALLOC_GLIBC;
    free(sample);
    uintptr_t word = in_use == MALLOC_GLIBC ? word_after_free(SAMPLE_SIZE / 2) : 0;
    /* Without caches, the word is a link to a chunk or a bin, or MALLOC_PERTURB_'s fill. */
    bool is_one_byte_repeated = word == (word & UINT8_MAX) * (UINTPTR_MAX / UINT8_MAX);
    if (!is_one_byte_repeated && word == word_after_free(SAMPLE_SIZE / 3) &&
        !host_read(&(char){0}, word, 1))
        cache_key = word;
}

enum host_malloc host_malloc(void)
{
    return in_use;
}

bool host_malloc_is_cache_key(uintptr_t word)
{
    return word && word == cache_key;
}

static struct span locate_object(locator *locate, uintptr_t address)
{
    char name[1];
    void *start = NULL;
    size_t size = 0;
    locate((void *)address, name, sizeof name, &start, &size);
    if (address - (uintptr_t)start >= size || !__sanitizer_get_ownership(start))
        return (struct span){0};
    return (struct span){(uintptr_t)start, (uintptr_t)start + size};
}

/*
 * Locating is slow, so ownership is asked first. ASan owns only the start of an object, but TSan
 * owns every address in it.
 */
struct span host_malloc_ask_sanitizer(uintptr_t address)
{
    bool is_owned = __sanitizer_get_ownership((void *)address);
    if (!__asan_locate_address)
        return is_owned ? locate_object(__tsan_locate_address, address) : (struct span){0};
    if (is_owned)
        return (struct span){address, address + __sanitizer_get_allocated_size((void *)address)};
    return locate_object(__asan_locate_address, address);
}
