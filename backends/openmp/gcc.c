/* Hooks on the calls that GCC makes of target constructs. */
#include "backends/openmp/constructs.h"
#include "backends/openmp/hooks.h"
#include "core/base/compiler.h"
#include "core/base/tracking.h"

#include <stdlib.h>

enum { FLAG_NOWAIT = 1, FLAG_EXIT_DATA = 2 };
enum { FIRSTPRIVATE = 0x0c, EMPTY_SECTION = 0x0f, NOT_A_MAP = 1 << 30 };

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
    case EMPTY_SECTION:
        return MAP_POINTER;
    case 0x1f:
        return MAP_POINTER | MAP_DELETE;
    default:
        return NOT_A_MAP;
    }
}

#define MAPS (size_t, count), (void **, addresses), (size_t *, sizes), (unsigned short *, kinds)

static bool is_listed_storage(unsigned short kind)
{
    return !(flags_of(kind) & (NOT_A_MAP | MAP_IMPLICIT | MAP_LITERAL | MAP_POINTER));
}

/*
 * Tells a pointer that no clause names from map(a[0:n]) with n = 0. GCC passes both as empty
 * sections, and three signs set them apart:
 *   - The high byte of the kind holds the alignment, which is 0 for an unnamed pointer.
 *   - Unnamed pointers come before the storage that clauses list.
 *   - The array of kinds lies on the stack, near the addresses, only if a section's length varies.
 */
static bool is_unlisted_pointer(size_t index, PARAMETERS(MAPS))
{
    enum { SAME_FRAME = 1 << 14 };
    (void)sizes;
    if (kinds[index] != EMPTY_SECTION)
        return false;
    for (size_t i = 0; i < count; i++)
        if (is_listed_storage(kinds[i]))
            return i > index;
    return labs((intptr_t)kinds - (intptr_t)addresses) > SAME_FRAME;
}

static void begin(struct call *call, struct construct *construct, const char *api, int device,
                  PARAMETERS(MAPS))
{
    call->api = api;
    construct->device = device;
    for (size_t i = 0; i < count; i++) {
        unsigned flags =
            flags_of(kinds[i]) | (is_unlisted_pointer(i, ARGUMENTS(MAPS)) ? MAP_IMPLICIT : 0);
        if ((kinds[i] & 0xff) == FIRSTPRIVATE)
            construct->private_bytes += sizes[i];
        if (flags == NOT_A_MAP) /* pointers to set, mostly, and structs that may hold some */
            constructs_note_attachment();
        else
            construct_add(construct,
                          (struct item){.host = (uintptr_t)addresses[i],
                                        .size = flags & (MAP_LITERAL | MAP_POINTER) ? 0 : sizes[i],
                                        .flags = flags});
    }
    construct_begin(call, construct);
    /* While it waits for dependences, or runs a region on the host, the program's code runs. */
    reentry_open(call);
}

/* A region that no image holds runs on the host. The runtime's table has the others' functions. */
static int device_of_region(int number, const void *function)
{
    int device = openmp_device_of_construct(number);
    return device != NO_DEVICE && openmp_is_present((uintptr_t)function, device) ? device
                                                                                 : NO_DEVICE;
}

#define CONSTRUCT_HOOK(name, api, kind, where, ...)                           \
    OPENMP_HOOK(void, 0, name, __VA_ARGS__)                                   \
    {                                                                         \
        struct construct construct = {kind, .deferred = flags & FLAG_NOWAIT}; \
        begin(call, &construct, api, where, ARGUMENTS(MAPS));                 \
        FORWARD_VOID(ARGUMENTS(__VA_ARGS__));                                 \
        construct_end(call, &construct);                                      \
        construct_free(&construct);                                           \
    }
#define WHEN (unsigned, flags), (void **, dependences)

CONSTRUCT_HOOK(GOMP_target_ext, "target", CONSTRUCT_REGION, device_of_region(device, function),
               (int, device), (void *, function), MAPS, WHEN, (void **, settings))
CONSTRUCT_HOOK(GOMP_target_update_ext, "target update", CONSTRUCT_UPDATE,
               openmp_device_of_construct(device), (int, device), MAPS, WHEN)
CONSTRUCT_HOOK(GOMP_target_enter_exit_data,
               flags &FLAG_EXIT_DATA ? "target exit data" : "target enter data",
               flags &FLAG_EXIT_DATA ? CONSTRUCT_EXIT : CONSTRUCT_ENTER,
               openmp_device_of_construct(device), (int, device), MAPS, WHEN)

/* The call that ends a data region does not say what was mapped. */
static PER_THREAD struct open_region {
    struct open_region *outer;
    struct construct construct;
} * innermost;

OPENMP_HOOK(void, 0, GOMP_target_data_ext, (int, device), MAPS)
{
    struct construct construct = {CONSTRUCT_ENTER};
    begin(call, &construct, "target data", openmp_device_of_construct(device), ARGUMENTS(MAPS));
    FORWARD_VOID(device, ARGUMENTS(MAPS));
    construct_end(call, &construct);
    struct open_region *region = malloc(sizeof *region);
    if (!region) {
        tracking_fail(OUT_OF_OWN_MEMORY);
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
