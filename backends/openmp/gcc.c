/* Hooks on the calls that GCC makes of target constructs. */
#include "backends/openmp/constructs.h"
#include "backends/openmp/runtime.h"
#include "core/engine.h"

#include <stdlib.h>

enum { FLAG_NOWAIT = 1, FLAG_EXIT_DATA = 2 };
enum { NOT_A_MAP = 1 << 30 };

/* The kinds of gomp-constants.h. Their two lowest bits are to and from, as in constructs.h. */
static unsigned flags_of(unsigned short kind)
{
    unsigned directions = kind & 3;
    switch (kind & 0xff) {
    case 0x00 ... 0x03: /* alloc, to, from, tofrom */
    case 0x80 ... 0x83: /* the same, forced or present */
        return directions;
    case 0x60 ... 0x63:
        return directions | MAP_IMPLICIT;
    case 0x11 ... 0x13:
    case 0x95 ... 0x97: /* always and present */
        return directions | MAP_ALWAYS;
    case 0x05: /* a Fortran array's descriptor */
        return MAP_TO;
    case 0x06: /* present */
    case 0x17: /* release */
        return 0;
    case 0x07:
        return MAP_DELETE;
    case 0x0d: /* firstprivate, in the address itself */
        return MAP_LITERAL;
    case 0x0f: /* a section of no length */
        return MAP_POINTER | MAP_IMPLICIT;
    case 0x1f:
        return MAP_POINTER | MAP_DELETE;
    default:
        return NOT_A_MAP;
    }
}

#define MAPS (size_t, count), (void **, addresses), (size_t *, sizes), (unsigned short *, kinds)

static void begin(struct call *call, struct construct *construct, const char *api, int device,
                  PARAMETERS(MAPS))
{
    call->api = api;
    construct->device = device == DEFAULT_DEVICE ? openmp_default_device() : openmp_device(device);
    for (size_t i = 0; i < count; i++) {
        unsigned flags = flags_of(kinds[i]);
        if (flags == NOT_A_MAP) /* pointers to set, mostly, and structs that may hold some */
            constructs_note_attachment();
        else
            construct_add(construct,
                          (struct item){(uintptr_t)addresses[i],
                                        flags & (MAP_LITERAL | MAP_POINTER) ? 0 : sizes[i], flags});
    }
    construct_begin(call, construct);
    /* While it waits for dependences, or runs a region on the host, the program's code runs. */
    guard_open(call);
}

#define CONSTRUCT_HOOK(name, api, kind, ...)                                  \
    OPENMP_HOOK(void, 0, name, __VA_ARGS__)                                   \
    {                                                                         \
        struct construct construct = {kind, .deferred = flags & FLAG_NOWAIT}; \
        begin(call, &construct, api, device, ARGUMENTS(MAPS));                \
        FORWARD_VOID(ARGUMENTS(__VA_ARGS__));                                 \
        construct_end(call, &construct);                                      \
        construct_free(&construct);                                           \
    }
#define WHEN (unsigned, flags), (void **, dependences)

CONSTRUCT_HOOK(GOMP_target_ext, "target", CONSTRUCT_REGION, (int, device), (void *, function), MAPS,
               WHEN, (void **, settings))
CONSTRUCT_HOOK(GOMP_target_update_ext, "target update", CONSTRUCT_UPDATE, (int, device), MAPS, WHEN)
CONSTRUCT_HOOK(GOMP_target_enter_exit_data,
               flags &FLAG_EXIT_DATA ? "target exit data" : "target enter data",
               flags &FLAG_EXIT_DATA ? CONSTRUCT_EXIT : CONSTRUCT_ENTER, (int, device), MAPS, WHEN)

/* The call that ends a data region does not say what was mapped. */
static PER_THREAD struct open_region {
    struct open_region *outer;
    struct construct construct;
} * innermost;

OPENMP_HOOK(void, 0, GOMP_target_data_ext, (int, device), MAPS)
{
    struct construct construct = {CONSTRUCT_ENTER};
    begin(call, &construct, "target data", device, ARGUMENTS(MAPS));
    FORWARD_VOID(device, ARGUMENTS(MAPS));
    construct_end(call, &construct);
    struct open_region *region = malloc(sizeof *region);
    if (!region) {
        engine_fail(ENGINE_OUT_OF_MEMORY);
        return;
    }
    *region = (struct open_region){innermost, construct};
    innermost = region;
}

OPENMP_HOOK(void, 0, GOMP_target_end_data)
{
    struct open_region *region = innermost;
    if (!region) {
        FORWARD_VOID();
        return;
    }
    innermost = region->outer;
    call->api = "target data";
    region->construct.kind = CONSTRUCT_EXIT;
    construct_begin(call, &region->construct);
    FORWARD_VOID();
    construct_end(call, &region->construct);
    construct_free(&region->construct);
    free(region);
}
