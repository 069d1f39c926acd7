/* The memory is only registered with the runtime, not its own, so it can be read after a fault. */
#include "core/checks/inside/channels.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/interface/backend.h"

static PER_PROCESS struct channel *channels;

struct channel *channel_new(const struct backend *backend, int device)
{
    ASSERT_LOCKED();
    struct channel *channel = arena_allocate(sizeof *channel);
    if (!channel || !(channel->memory = arena_allocate(sizeof *channel->memory)))
        return NULL;
    channel->backend = backend;
    channel->device = device;
    channel->next = channels;
    return channels = channel;
}

void channel_free(struct channel *channel)
{
    ASSERT_LOCKED();
    struct channel **link = &channels;
    while (*link != channel)
        link = &(*link)->next;
    *link = channel->next;
    arena_free(channel->memory, sizeof *channel->memory);
    arena_free(channel, sizeof *channel);
}

struct channel *channels_first(void)
{
    return channels;
}
