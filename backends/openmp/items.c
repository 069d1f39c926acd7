/* Keeps a construct's list of items. */
#include "backends/openmp/items.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"

#include <stdlib.h>

void construct_add(struct construct *construct, struct item item)
{
    if (construct->device == NO_DEVICE)
        return;
    if (construct->count == construct->capacity) {
        construct->capacity = 2 * construct->capacity + 8;
        struct item *items = reallocarray(construct->items, construct->capacity, sizeof item);
        if (!items) {
            tracking_fail(OUT_OF_OWN_MEMORY);
            construct->device = NO_DEVICE;
            return;
        }
        construct->items = items;
    }
    construct->items[construct->count++] = item;
}

void construct_free(struct construct *construct)
{
    free(construct->items);
    free(construct->uses);
}

struct presence *item_mapping_locked(const struct construct *construct, const struct item *item)
{
    return item_may_be_mapped(item)
               ? presence_find_locked(presence_key(item->host, construct->device), item->size)
               : NULL;
}

const char *item_label(const struct item *item)
{
    if (!item->name)
        return NULL;
    char text[256];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    writer_bytes(&out, item->name, item->name_length);
    SCOPED_LOCK;
    return intern_label(text);
}

struct section item_section(const struct item *item)
{
    return (struct section){.host = item->host, .size = item->size, .label = item_label(item)};
}
