/* An NVTX injection that follows pushed ranges. The interface is frozen, so it needs no header. */
#include "backends/frameworks/nvtx/heaps.h"
#include "backends/frameworks/nvtx/messages.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/events/events.h"
#include "shim/loader/hook_table.h"
#include "shim/loader/lookup.h"
#include "shim/loader/offers.h"

#include <dlfcn.h>
#include <wchar.h>

enum { CALLBACKS_TABLE = 1, MODULE_CORE = 1, MODULE_DOMAINS = 5, NOT_TRACKED = -2 };

struct callbacks {
    size_t size;
    int (*get_functions)(int module, void ****places, unsigned *count);
};

struct attributes {
    uint64_t others[4];
    int32_t message_type;
    const void *message;
};

/* The profiler's own functions. */
enum {
    PUSH,
    PUSH_ASCII,
    PUSH_WIDE,
    POP,
    DOMAIN_PUSH,
    DOMAIN_POP,
    REGISTER,
    CREATE,
    CREATE_WIDE,
    FUNCTION_COUNT
};
static _Atomic(void *) theirs[FUNCTION_COUNT];
#define PASS_ON(index, ours, otherwise, ...) \
    (theirs[index] ? ((__typeof__(&(ours)))theirs[index])(__VA_ARGS__) : (otherwise))

static const void *register_text(void *domain, const char *text)
{
    const char *kept = nvtx_interned(MESSAGE_ASCII, text);
    const void *handle = PASS_ON(REGISTER, register_text, kept, domain, text);
    nvtx_register_message(handle, kept);
    return handle;
}

/* Without a profiler NVTX gives all domains the same handle, so the name serves as one. */
static const void *create_domain(const char *name)
{
    return PASS_ON(CREATE, create_domain, nvtx_interned(MESSAGE_ASCII, name), name);
}

static const void *create_domain_wide(const wchar_t *name)
{
    return PASS_ON(CREATE_WIDE, create_domain_wide, nvtx_interned(MESSAGE_WIDE, name), name);
}

static void enter(const void *domain, const struct attributes *range)
{
    struct narrow room;
    region_entered(domain, range ? nvtx_text(range->message_type, range->message, &room) : NULL);
}

static int push(const struct attributes *range)
{
    enter(NULL, range);
    return PASS_ON(PUSH, push, NOT_TRACKED, range);
}

static int push_ascii(const char *text)
{
    region_entered(NULL, text);
    return PASS_ON(PUSH_ASCII, push_ascii, NOT_TRACKED, text);
}

static int push_wide(const wchar_t *text)
{
    struct narrow room;
    region_entered(NULL, nvtx_text(MESSAGE_WIDE, text, &room));
    return PASS_ON(PUSH_WIDE, push_wide, NOT_TRACKED, text);
}

static int pop(void)
{
    region_left(NULL);
    return PASS_ON(POP, pop, NOT_TRACKED, );
}

static int domain_push(void *domain, const struct attributes *range)
{
    enter(domain, range);
    return PASS_ON(DOMAIN_PUSH, domain_push, NOT_TRACKED, domain, range);
}

static int domain_pop(void *domain)
{
    region_left(domain);
    return PASS_ON(DOMAIN_POP, domain_pop, NOT_TRACKED, domain);
}

static const struct {
    int module;
    unsigned id;
    void *ours;
} functions[FUNCTION_COUNT] = {
    [PUSH] = {MODULE_CORE, 8, push},
    [PUSH_ASCII] = {MODULE_CORE, 9, push_ascii},
    [PUSH_WIDE] = {MODULE_CORE, 10, push_wide},
    [POP] = {MODULE_CORE, 11, pop},
    [DOMAIN_PUSH] = {MODULE_DOMAINS, 4, domain_push},
    [DOMAIN_POP] = {MODULE_DOMAINS, 5, domain_pop},
    [REGISTER] = {MODULE_DOMAINS, 10, register_text},
    [CREATE] = {MODULE_DOMAINS, 12, create_domain},
    [CREATE_WIDE] = {MODULE_DOMAINS, 13, create_domain_wide},
};

/* Where the caller keeps its pointer to the function, or NULL. */
static void **place_of_function(const struct callbacks *callbacks, int index)
{
    void ***places = NULL;
    unsigned count = 0;
    bool is_there = callbacks &&
                    callbacks->get_functions(functions[index].module, &places, &count) &&
                    functions[index].id < count;
    return is_there ? places[functions[index].id] : NULL;
}

static bool wants_variable(const char *name)
{
    return hook_is_same_name(name, "NVTX_INJECTION64_PATH");
}

static struct tool nvtx = {'N', wants_variable};
TOOL_REGISTER(nvtx);

/* Each library that was built with NVTX has a copy of it, and calls this once. */
OFFER(nvtx, int, InitializeInjectionNvtx2, const void *(*get_table)(uint32_t))
{
    void **places[FUNCTION_COUNT], *unset[FUNCTION_COUNT];
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        places[i] = place_of_function(get_table(CALLBACKS_TABLE), i);
        unset[i] = places[i] ? *places[i] : NULL;
    }
    __auto_type profiler = THEIRS(InitializeInjectionNvtx2);
    if (!profiler)
        profiler = lookup_real(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject");
    if (profiler && !profiler(get_table))
        return 0;
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        if (places[i] && *places[i] != unset[i])
            theirs[i] = *places[i];
        /* A profiler that does not create domains itself would not understand our handles. */
        if (places[i] && (i < CREATE || !profiler || theirs[i]))
            *places[i] = functions[i].ours;
    }
    return 1;
}

/* The same for each of NVTX's extensions. One that the profiler takes is left to it. */
OFFER(nvtx, int, InitializeInjectionNvtxExtension, struct nvtx_extension *extension)
{
    __auto_type profiler = THEIRS(InitializeInjectionNvtxExtension);
    if (!profiler)
        profiler = lookup_real(RTLD_DEFAULT, "InitializeInjectionNvtxExtensionPreinject");
    return (profiler && profiler(extension)) || nvtx_heaps_attach(extension);
}
