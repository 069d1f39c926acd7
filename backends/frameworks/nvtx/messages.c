/* Narrows wide texts, and keeps a table of registered ones. */
#include "backends/frameworks/nvtx/messages.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/table.h"

#include <wchar.h>

static struct table registered;
struct registered {
    struct entry entry;
    const void *handle;
    const char *text;
};

void nvtx_register_message(const void *handle, const char *text)
{
    SCOPED_LOCK;
    struct registered *row =
        text ? table_obtain(&registered, &handle, sizeof handle, sizeof *row) : NULL;
    if (row)
        row->text = text;
}

static const char *registered_text(const void *handle)
{
    SCOPED_LOCK;
    const struct registered *row = table_find(&registered, &handle, sizeof handle);
    return row ? row->text : NULL;
}

static const char *narrowed(const wchar_t *text, struct narrow *room)
{
    *room = (struct narrow){{0}};
    for (size_t i = 0; text && text[i] && i < sizeof room->text - 1; i++)
        room->text[i] = (char)(text[i] < 0x80 ? text[i] : '?');
    return room->text;
}

const char *nvtx_text(int type, const void *message, struct narrow *room)
{
    if (type == MESSAGE_WIDE)
        return narrowed(message, room);
    if (type == MESSAGE_REGISTERED)
        return registered_text(message);
    return type == MESSAGE_ASCII ? message : NULL;
}

const char *nvtx_interned(int type, const void *message)
{
    struct narrow room;
    const char *text = nvtx_text(type, message, &room);
    SCOPED_LOCK;
    return intern_label(text);
}
