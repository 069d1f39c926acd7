/*
 * spacesan's interface for C and C++. Nothing needs to be linked: unless libspacesan.so is in the
 * process, each function does nothing and returns 0. ctypes finds the same names in CDLL(None).
 */
#ifndef SPACESAN_H
#define SPACESAN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum spacesan_space {
    SPACESAN_HOST,
    SPACESAN_PINNED,
    SPACESAN_MANAGED,
    SPACESAN_DEVICE,
    SPACESAN_SCRATCH
};
enum spacesan_relation { SPACESAN_ASSIGN = 1, SPACESAN_ACCESS = 2, SPACESAN_COPY = 4 };

struct spacesan_record {
    void *address;
    size_t size;
    const char *label; /* or NULL. Both texts last as long as the process */
    const char *api;
    int space, device; /* the device is -1 outside device memory */
    int is_freed, thread;
};

#ifdef SPACESAN_IMPLEMENTATION
#define SPACESAN_FUNCTION(result, name, parameters, arguments) \
    __attribute__((visibility("default"))) result name parameters;
#else
#if __GLIBC__ == 2 && __GLIBC_MINOR__ < 34 /* there, dlsym would need -ldl */
static void *spacesan_look_up(void *, const char *) __attribute__((weakref("dlsym")));
#define SPACESAN_FIND(name) (spacesan_look_up ? spacesan_look_up(0, name) : 0)
#else
extern void *spacesan_look_up(void *, const char *) __asm__("dlsym");
#define SPACESAN_FIND(name) spacesan_look_up(0, name)
#endif
#define SPACESAN_FUNCTION(result, name, parameters, arguments)    \
    static inline result name parameters                          \
    {                                                             \
        static char absent;                                       \
        static void *known;                                       \
        void *found = __atomic_load_n(&known, __ATOMIC_RELAXED);  \
        result(*function) parameters = 0;                         \
        if (!found) {                                             \
            found = SPACESAN_FIND(#name);                         \
            found = found ? found : &absent;                      \
            __atomic_store_n(&known, found, __ATOMIC_RELAXED);    \
        }                                                         \
        __builtin_memcpy(&function, &found, sizeof found);        \
        return found == &absent ? (result)0 : function arguments; \
    }
#endif

/* clang-format off */
/* Functions that return int say with 1 or 0 whether they did their work, unless noted. */
SPACESAN_FUNCTION(int, spacesan_is_active, (void), ())

/* Records. Any address inside a block will do. Printing goes where the report goes. */
SPACESAN_FUNCTION(int, spacesan_label, (const void *address, const char *label), (address, label))
SPACESAN_FUNCTION(int, spacesan_find_record, (const void *address, struct spacesan_record *record), (address, record))
SPACESAN_FUNCTION(int, spacesan_print_records, (int space, int in_detail), (space, in_detail))
SPACESAN_FUNCTION(int, spacesan_print_configuration, (void), ())

/* The table of spaces, as it holds on every machine. */
SPACESAN_FUNCTION(int, spacesan_space_allows, (int from, int relation, int to), (from, relation, to))
/* Reports an error, and returns 1, if code that runs where `from` lives may not use the address. */
SPACESAN_FUNCTION(int, spacesan_verify_access, (int from, const void *address), (from, address))

/* Tracked memory, on the current GPU. These need the library, linked or preloaded. */
SPACESAN_FUNCTION(void *, spacesan_allocate, (int space, const char *label, size_t size), (space, label, size))
/* Keeps the space, the label and the contents. On failure the old block stays. */
SPACESAN_FUNCTION(void *, spacesan_reallocate, (void *address, size_t size), (address, size))
SPACESAN_FUNCTION(int, spacesan_deallocate, (void *address), (address))
/* With a fence it waits for the GPU before and after. Without, it is queued on the default stream. */
SPACESAN_FUNCTION(int, spacesan_deep_copy, (void *to, const void *from, size_t size, int fence), (to, from, size, fence))

/* Custom allocators. Strict mode checks `red_zone` bytes, which the pool leaves free behind each part. */
SPACESAN_FUNCTION(int, spacesan_pool_create, (const void *base, size_t size, const char *name, size_t red_zone), (base, size, name, red_zone))
SPACESAN_FUNCTION(int, spacesan_pool_allocate, (const void *address, size_t size, const char *label), (address, size, label))
SPACESAN_FUNCTION(int, spacesan_pool_free, (const void *address), (address))
/* Parts that are still allocated are leaks. */
SPACESAN_FUNCTION(int, spacesan_pool_destroy, (const void *base), (base))

/* Test suites. Regions nest, and belong to their thread. */
SPACESAN_FUNCTION(int, spacesan_region_begin, (const char *name), (name))
SPACESAN_FUNCTION(int, spacesan_region_end, (void), ())
/* Findings of the kind become notes until the end, which returns how many there were. None is an error. */
SPACESAN_FUNCTION(int, spacesan_expect_begin, (const char *kind), (kind))
SPACESAN_FUNCTION(long, spacesan_expect_end, (const char *kind), (kind))
/* How often a kind has occurred or, with NULL, any error or warning that was not expected. -1 on failure. */
SPACESAN_FUNCTION(long, spacesan_count, (const char *kind), (kind))
/* It changes only when a block is made that could leak. */
SPACESAN_FUNCTION(long, spacesan_checkpoint, (void), ())
/* Reports the blocks made since the checkpoint that are still live, and returns how many. */
SPACESAN_FUNCTION(long, spacesan_leaks_since, (long checkpoint), (checkpoint))
/* Writes a JSON report of only the errors and warnings so far. It prints nothing. */
SPACESAN_FUNCTION(int, spacesan_write_findings, (const char *json_path), (json_path))
/* Prints the report so far, and writes it as JSON to the path or, with NULL, where the options say. */
SPACESAN_FUNCTION(int, spacesan_report, (const char *json_path), (json_path))
/* clang-format on */

#undef SPACESAN_FUNCTION
#undef SPACESAN_FIND

#ifdef __cplusplus
}
#endif

#endif
