/*
 * Reads the calling thread's CPython frames. They stand still while it is in our hook, whoever has
 * the GIL, and each holds its code, so no function that needs the GIL is called.
 */
#include "backends/frameworks/python/pools.h"
#include "core/base/compiler.h"
#include "core/base/memo.h"
#include "core/base/tracking.h"
#include "core/events/events.h"
#include "core/heap/heap.h"
#include "core/stacks/stacks.h"
#include "shim/loader/lookup.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { NOWHERE = -1, FIRST_SHIM_OWNER = 3, STRING_STATE = 32, LONGEST_TEXT = 1024 };

/* Offsets in the interpreter's structures, which are fixed within a minor release. */
/* clang-format off */
static const struct layout {
    int minor;
    int c_frame, current;                   /* from the thread's state to its innermost frame */
    int code, previous, instruction, owner; /* in a frame */
    int file, name, bytecode;               /* in a code object */
    int ascii, compact;                     /* where a string's characters begin */
} layouts[] = {
    {.minor = 10, .c_frame = NOWHERE, .current = 24, .code = 32, .previous = 24,
     .instruction = 96, .owner = NOWHERE, .file = 104, .name = 112, .bytecode = NOWHERE,
     .ascii = 48, .compact = 72},
    {.minor = 11, .c_frame = 56, .current = 8, .code = 32, .previous = 48,
     .instruction = 56, .owner = 69, .file = 112, .name = 128, .bytecode = 184,
     .ascii = 48, .compact = 72},
    {.minor = 12, .c_frame = 56, .current = 0, .code = 0, .previous = 8,
     .instruction = 56, .owner = 70, .file = 112, .name = 128, .bytecode = 192,
     .ascii = 40, .compact = 56},
    {.minor = 13, .c_frame = NOWHERE, .current = 72, .code = 0, .previous = 8,
     .instruction = 56, .owner = 70, .file = 112, .name = 128, .bytecode = 200,
     .ascii = 40, .compact = 56},
    {.minor = 14, .c_frame = NOWHERE, .current = 72, .code = 0, .previous = 8,
     .instruction = 56, .owner = 74, .file = 112, .name = 128, .bytecode = 208,
     .ascii = 40, .compact = 56},
};
/* clang-format on */

static struct layout layout; /* set before the interpreter is announced */
static _Atomic(const char *(*)(void)) thread_state;
static _Atomic(int (*)(void)) is_initialized;
static _Atomic(int (*)(const void *, int)) line_of;

static const char *follow(const char *object, int offset)
{
    return object ? *(const char *const *)(object + offset) : NULL;
}

/* From 3.14, the low bits of the pointer say whether the frame counts as a reference. */
static const char *code_of(const char *frame)
{
    return (const char *)((uintptr_t)follow(frame, layout.code) & ~(uintptr_t)3);
}

static const char *skip_shims(const char *frame)
{
    while (frame && layout.owner != NOWHERE && frame[layout.owner] >= FIRST_SHIM_OWNER)
        frame = follow(frame, layout.previous);
    return frame;
}

/* Once the interpreter is finalising, it frees the states of other threads under them. */
static const char *innermost_frame(void)
{
    const char *state = (*is_initialized)() ? (*thread_state)() : NULL;
    return skip_shims(
        follow(layout.c_frame == NOWHERE ? state : follow(state, layout.c_frame), layout.current));
}

static const char *caller_of(const char *frame)
{
    return skip_shims(follow(frame, layout.previous));
}

static int bytecode_offset(const char *frame)
{
    if (layout.bytecode == NOWHERE)
        return 2 * *(const int *)(frame + layout.instruction);
    return (int)(follow(frame, layout.instruction) - code_of(frame) - layout.bytecode);
}

HOT static uint64_t fingerprint(void)
{
    uint64_t hash = 0;
    int depth = 0;
    for (const char *frame = innermost_frame(); frame && depth++ < MOST_INTERPRETED;
         frame = caller_of(frame)) {
        const char *code = code_of(frame);
        /* The names count too, since a freed code object's address may be reused. */
        uintptr_t names =
            (uintptr_t)follow(code, layout.file) ^ (uintptr_t)follow(code, layout.name) << 16;
        hash = memo_mix(hash ^ names, (uintptr_t)code ^ (uint64_t)bytecode_offset(frame) << 44);
    }
    return hash;
}

/* The first byte has one high bit for each byte of the sequence; each follower carries six bits. */
static char *append_utf8(char *end, uint32_t letter)
{
    int followers = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
    *end++ = (char)(followers ? 0xff80 >> followers | letter >> 6 * followers : letter);
    while (followers--)
        *end++ = (char)(0x80 | (letter >> 6 * followers & 0x3f));
    return end;
}

static const char *read_string(const char *string, char text[LONGEST_TEXT])
{
    unsigned state = (unsigned char)string[STRING_STATE], width = state >> 2 & 7;
    bool is_compact = state & 0x20, is_ascii = state & 0x40;
    const char *letters = string + (is_ascii ? layout.ascii : layout.compact);
    char *end = text;
    for (uint32_t letter = 0; is_compact && end < text + LONGEST_TEXT - 5; letters += width) {
        memcpy(&letter, letters, width);
        if (!letter)
            break;
        end = append_utf8(end, letter);
    }
    *end = '\0';
    return text;
}

static size_t frames(const struct source **sources, size_t most)
{
    size_t count = 0;
    for (const char *frame = innermost_frame(); frame && count < most; frame = caller_of(frame)) {
        const char *code = code_of(frame);
        char name[LONGEST_TEXT], file[LONGEST_TEXT];
        int line = (*line_of)(code, bytecode_offset(frame));
        sources[count++] =
            call_source_of((struct source){.function = read_string(follow(code, layout.name), name),
                                           .file = read_string(follow(code, layout.file), file),
                                           .line = line > 0 ? line : 0,
                                           .language = SOURCE_PYTHON});
    }
    return count;
}

static void *find(const char *name)
{
    return lookup_real(RTLD_DEFAULT, name);
}

/* Builds without the GIL, and PyPy, are laid out otherwise. */
static void start(void)
{
    static const struct interpreter python = {fingerprint, frames};
    const char *(*version)(void) = find("Py_GetVersion");
    thread_state = find("PyGILState_GetThisThreadState");
    is_initialized = find("Py_IsInitialized");
    line_of = find("PyCode_Addr2Line");
    if (!version || !thread_state || !is_initialized || !line_of ||
        strncmp(version(), "3.", 2) != 0 || find("_Py_DecRefShared"))
        return;
    for (size_t i = 0; i < LENGTH(layouts); i++)
        if (layouts[i].minor == strtol(version() + 2, NULL, 10))
            layout = layouts[i];
    if (!layout.minor) {
        tracking_notice("Python lines are shown for CPython 3.10 to 3.14 only");
        return;
    }
    /* Up to 3.12, reference tracing makes each object longer. */
    if (layout.minor <= 12 && find("_Py_ForgetReference"))
        return;
    stacks_add_interpreter(&python);
    heap_know_pools(python_object_at);
}

static const struct backend python_backend = {.name = "python", .start = start};
BACKEND_REGISTER(python_backend);
