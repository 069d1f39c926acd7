/* Hooks on the calls that GCC makes of target constructs. */
#include "backends/openmp/constructs.h"
#include "backends/openmp/hooks.h"
#include "backends/openmp/regions.h"
#include "core/base/compiler.h"
#include "core/base/tracking.h"
#include "core/host/address_space.h"
#include "shim/loader/hook_table.h"

#include <stdlib.h>

enum { FLAG_NOWAIT = 1, FLAG_EXIT_DATA = 2 };
enum { DESCRIPTOR = 0x05, FIRSTPRIVATE = 0x0c, EMPTY_SECTION = 0x0f, NOT_A_MAP = 1 << 30 };

/* The kinds of gomp-constants.h. Their two lowest bits are to and from, as in items.h. */
static unsigned flags_of(unsigned short kind)
{
    unsigned directions = kind & 3;
    switch (kind & 0xff) {
    case 0x00 ... 0x03: /* alloc, to, from, tofrom */
        return directions;
    case 0x80 ... 0x83: /* the same, forced or present */
        return directions | MAP_SPECIAL;
    case 0x60 ... 0x63:
        return directions | MAP_IMPLICIT;
    case 0x11 ... 0x13:
        return directions | MAP_ALWAYS;
    case 0x95 ... 0x97: /* always and present */
        return directions | MAP_ALWAYS | MAP_SPECIAL;
    case DESCRIPTOR: /* of a Fortran array */
        return MAP_TO | MAP_SPECIAL;
    case 0x06: /* present */
        return MAP_SPECIAL;
    case 0x17: /* release */
        return 0;
    case FIRSTPRIVATE:
        return MAP_PRIVATE;
    case 0x04: /* a pointer to set, always or by attachment */
    case 0x1d:
    case 0x50:
        return MAP_ATTACH;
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
    return !(flags_of(kind) &
             (NOT_A_MAP | MAP_IMPLICIT | MAP_LITERAL | MAP_POINTER | MAP_PRIVATE | MAP_ATTACH));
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

static struct item item_at(size_t index, PARAMETERS(MAPS))
{
    enum { LARGEST_ALIGNMENT_BITS = 8 }; /* that a GPU's allocator is sure to meet */
    struct item item = {.host = (uintptr_t)addresses[index], .flags = flags_of(kinds[index])};
    if (is_unlisted_pointer(index, ARGUMENTS(MAPS)))
        item.flags |= MAP_IMPLICIT;
    if (kinds[index] >> 8 > LARGEST_ALIGNMENT_BITS)
        item.flags |= MAP_SPECIAL;
    if (!(item.flags & (MAP_LITERAL | MAP_POINTER | MAP_ATTACH)))
        item.size = sizes[index];
    if (item.flags & MAP_ATTACH && variables_are_compared() &&
        host_read(&item.base, item.host, WORD))
        item.base += sizes[index]; /* from the pointer to the section */
    if (index + 1 < count && (kinds[index + 1] & 0xff) == DESCRIPTOR)
        item.descriptor = (uintptr_t)addresses[index + 1];
    return item;
}

static void download(int device, void *host, size_t size)
{
    static struct hook update = {"GOMP_target_update_ext"};
    unsigned short kind = MAP_FROM;
    ((void (*)(int, PARAMETERS(MAPS), unsigned, void **))hook_next(&update))(device, 1, &host,
                                                                             &size, &kind, 0, NULL);
}

static void begin(struct call *call, struct construct *construct, const char *api, int device,
                  PARAMETERS(MAPS))
{
    /* The size of such an entry is the number of members that follow it. */
    enum { STRUCT = 0x1c, UNORDERED_STRUCT = 0x5c };
    call->api = api;
    construct->device = device;
    construct->download = download;
    for (size_t i = 0, members_end = 0; i < count; i++) {
        struct item item = item_at(i, ARGUMENTS(MAPS));
        if ((kinds[i] & 0xff) == STRUCT || (kinds[i] & 0xff) == UNORDERED_STRUCT)
            members_end = i + 1 + sizes[i];
        if (i < members_end)
            item.flags |= MAP_SPECIAL;
        if (item.flags & MAP_PRIVATE)
            construct->private_bytes += item.size;
        if (item.flags & (NOT_A_MAP | MAP_PRIVATE | MAP_ATTACH)) /* structs may hold pointers */
            regions_note_attachment();
        if (!(item.flags & NOT_A_MAP))
            construct_add(construct, item);
    }
    construct_begin(call, construct);
    /* The runtime runs the program's code while it waits for dependences or runs a host region. */
    reentry_open(call);
}

/* A region runs on the host unless an image holds it, which maps its function on the device. */
static int device_of_region(int number, const void *function)
{
    int device = openmp_device_of_construct(RUNTIME_GCC, number);
    return device != NO_DEVICE && openmp_is_present((uintptr_t)function, device) ? device
                                                                                 : NO_DEVICE;
}

/* Returns whether the runtime may do the construct's work at another time than we take it to. */
static bool is_deferred(struct call *call, unsigned *flags, void **dependences)
{
    if (!constructs_must_not_be_deferred(call))
        return *flags & FLAG_NOWAIT;
    *flags &= ~FLAG_NOWAIT;
    reentry_open(call);
    return dependences && !openmp_await_dependences(dependences);
}

#define CONSTRUCT_HOOK(name, api, kind, where, ...)                                              \
    OPENMP_HOOK(void, 0, name, __VA_ARGS__)                                                      \
    {                                                                                            \
        struct construct construct = {kind, .deferred = is_deferred(call, &flags, dependences)}; \
        begin(call, &construct, api, where, ARGUMENTS(MAPS));                                    \
        FORWARD_VOID(ARGUMENTS(__VA_ARGS__));                                                    \
        construct_end(call, &construct);                                                         \
        construct_free(&construct);                                                              \
    }
#define WHEN (unsigned, flags), (void **, dependences)

CONSTRUCT_HOOK(GOMP_target_ext, "target", CONSTRUCT_REGION, device_of_region(device, function),
               (int, device), (void *, function), MAPS, WHEN, (void **, settings))
CONSTRUCT_HOOK(GOMP_target_update_ext, "target update", CONSTRUCT_UPDATE,
               openmp_device_of_construct(RUNTIME_GCC, device), (int, device), MAPS, WHEN)
CONSTRUCT_HOOK(GOMP_target_enter_exit_data,
               (flags & FLAG_EXIT_DATA) ? "target exit data" : "target enter data",
               (flags & FLAG_EXIT_DATA) ? CONSTRUCT_EXIT : CONSTRUCT_ENTER,
               openmp_device_of_construct(RUNTIME_GCC, device), (int, device), MAPS, WHEN)

/* The call that ends a data region does not say what was mapped. */
struct open_region {
    struct open_region *outer;
    struct construct construct;
};
static PER_THREAD struct open_region *innermost;

OPENMP_HOOK(void, 0, GOMP_target_data_ext, (int, device), MAPS)
{
    struct construct construct = {CONSTRUCT_ENTER};
    begin(call, &construct, "target data", openmp_device_of_construct(RUNTIME_GCC, device),
          ARGUMENTS(MAPS));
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
