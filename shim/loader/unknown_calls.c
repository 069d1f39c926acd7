/* Relays calls whose parameters are not known. */
#include "shim/loader/unknown_calls.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/interface/backend.h"
#include "shim/loader/symbol_tables.h"

#include <string.h>

static bool has_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts;
}

bool unknown_call_matters(const char *name)
{
    static const char *const work[] = {
        "Memcpy",       "Memset",         "Malloc",      "Alloc",       "Free",
        "Prefetch",     "Launch",         "MemCreate",   "MemMap",      "MemUnmap",
        "HostRegister", "HostUnregister", "ArrayCreate", "Instantiate", NULL};
    static const char *const harmless[] = {"Get", "Occupancy", "MapArray", "Callback", NULL};
    const char *rest = !strncmp(name, "cu", 2)    ? name + 2
                       : !strncmp(name, "hip", 3) ? name + 3
                                                  : "";
    if (*rest < 'A' || *rest > 'Z')
        return false;
    /* CUDA's graphs are read back when they are instantiated, however their nodes were made. */
    bool is_read_back =
        !strncmp(name, "cuGraph", 7) && strstr(name, "Node") && !strstr(name, "Exec");
    return has_any(rest, work) && !has_any(rest, harmless) && !is_read_back;
}

/* Whether a runtime defines the function. Our hooks and the program may use the same names. */
static bool is_a_runtimes(const void *function)
{
    const char *path = symbol_tables_file_of(function);
    if (!path)
        return false;
    const char *file = basename(path);
    BACKENDS_FOR_EACH(backend) {
        for (const char *const *prefix = (*backend)->runtime.modules; prefix && *prefix; prefix++)
            if (strncmp(file, *prefix, strlen(*prefix)) == 0)
                return true;
    }
    return false;
}

enum { RELAYS = 64 };

static struct relay {
    _Atomic(void *) real;
    char text[160];
} relays[RELAYS];

/*
 * These APIs take integers, pointers and small structs, which all travel in words. A relay passes
 * on more words than any of them has; the surplus is its caller's stack, which nobody reads.
 */
#define FOUR(each, name) each(name##0), each(name##1), each(name##2), each(name##3)
#define WORDS(each) \
    FOUR(each, a), FOUR(each, b), FOUR(each, c), FOUR(each, d), FOUR(each, e), FOUR(each, f)
#define PARAMETER(name) uintptr_t name
#define ARGUMENT(name) name
typedef uintptr_t any_function(WORDS(PARAMETER));

COLD static any_function *note_call(const struct relay *relay)
{
    tracking_note_use();
    tracking_gap(relay->text);
    return relay->real;
}

#define RELAY(octal)                                          \
    static uintptr_t relay_##octal(WORDS(PARAMETER))          \
    {                                                         \
        return note_call(&relays[0##octal])(WORDS(ARGUMENT)); \
    }
#define ADDRESS(octal) relay_##octal,
/* clang-format off */
#define EIGHT(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define ALL(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3) \
                  EIGHT(each, 4) EIGHT(each, 5) EIGHT(each, 6) EIGHT(each, 7)
ALL(RELAY)
static any_function *const functions[RELAYS] = {ALL(ADDRESS)};
/* clang-format on */

/* The index of the relay to this function, or RELAYS if all are taken. */
static size_t relay_for(const char *name, void *real)
{
    SCOPED_LOCK;
    size_t i = 0;
    while (i < RELAYS && relays[i].real && relays[i].real != real)
        i++;
    if (i < RELAYS && !relays[i].real) {
        struct writer out = writer_open(relays[i].text, sizeof relays[i].text, WRITER_NO_FILE);
        writer_format(&out, "the program called %s, which spacesan does not know", name);
        relays[i].real = real;
    }
    return i;
}

void *unknown_call_wrap(const char *name, void *real)
{
    if (!is_a_runtimes(real))
        return real;
    size_t i = relay_for(name, real);
    if (i == RELAYS)
        tracking_gap("the runtime has over 64 memory calls that spacesan does not know");
    return i < RELAYS ? (void *)functions[i] : real;
}
