/* The OpenMP back end's table, and its answers to the core's questions. */
#include "backends/openmp/backend.h"

#include "backends/openmp/presence.h"
#include "backends/openmp/runtime.h"
#include "core/events/events.h"

#include <stdlib.h>

/*
 * No OpenMP routine says what an address is, and a CPU device's memory looks like any other. But
 * the core knows every block that can be freed, so a free of any other address is wrong. A use of a
 * freed block is wrong too, unless a mapping whose address we do not know may have taken its place.
 */
static enum whereabouts locate(const struct call *call, uintptr_t address,
                               struct location *location)
{
    (void)location;
    if (call->is_free)
        return RUNTIME_DISOWNS_IT;
    bool was_freed = query_freed_block(address, NULL);
    return was_freed && presence_knows_all_addresses() ? RUNTIME_DISOWNS_IT : RUNTIME_UNSURE;
}

static bool poison(struct call *call, struct device_span span, bool in_stream)
{
    (void)call, (void)in_stream;
    enum { PIECE = 1 << 20 };
    size_t size = span.size < PIECE ? span.size : PIECE;
    uint16_t *piece = malloc(size);
    bool done = piece;
    for (size_t i = 0; piece && i < size / 2; i++)
        piece[i] = POISON;
    for (size_t at = 0; done && at < span.size; at += size)
        done = openmp_copy((char *)span.start + at, piece,
                           span.size - at < size ? span.size - at : size, span.place.device,
                           NO_DEVICE);
    free(piece);
    return done;
}

static bool read_back(struct call *call, struct device_span span, void *into)
{
    (void)call;
    return openmp_copy(into, (void *)span.start, span.size, NO_DEVICE, span.place.device);
}

static void release(struct call *call, struct device_span span, bool is_pooled)
{
    (void)call, (void)is_pooled;
    openmp_free(span.start, span.place.device);
}

static const struct device_ops device_ops = {
    .poison = poison,
    .read = read_back,
    .release = release,
};

const struct backend openmp_backend = {
    .name = "openmp",
    .runtime =
        {
            .modules = (const char *const[]){"libomptarget", "libomp.so", "libgomp", NULL},
            .images = (const char *const[]){"tmpfile_", NULL},
            .may_use_heap = true,
        },
    .queries =
        {
            .locate = locate,
        },
    .device_ops = &device_ops,
};
BACKEND_REGISTER(openmp_backend);
