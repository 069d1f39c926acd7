/* A list of chunks, and the containers that live in them. */
#include "rewriter/workspace.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 1 << 13, LARGEST_REQUEST = 1 << 30, FIRST_CAPACITY = 4 };
enum { FIRST_DICTIONARY_CAPACITY = 64, DICTIONARY_GROWTH = 4 };

struct chunk {
    struct chunk *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

_Noreturn void give_up(struct workspace *workspace, enum obstacle obstacle)
{
    workspace->obstacle = obstacle;
    longjmp(*workspace->way_out, 1);
}

void *workspace_allocate(struct workspace *workspace, size_t count, size_t size)
{
    if (size && count > LARGEST_REQUEST / size)
        give_up(workspace, OBSTACLE_UNREADABLE);
    size_t bytes = (count * size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    struct chunk *chunk = workspace->chunks;
    if (!chunk || chunk->size - chunk->used < bytes) {
        size_t room = bytes > SMALLEST_CHUNK ? bytes : SMALLEST_CHUNK;
        if (!(chunk = calloc(1, sizeof *chunk + room)))
            give_up(workspace, OBSTACLE_UNREADABLE);
        chunk->older = workspace->chunks;
        chunk->size = room;
        workspace->chunks = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

char *workspace_text(struct workspace *workspace, const char *text, size_t length)
{
    return memcpy(workspace_allocate(workspace, length + 1, 1), text, length);
}

char *workspace_format(struct workspace *workspace, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = workspace_allocate(workspace, size, 1);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

void workspace_free(struct workspace *workspace)
{
    while (workspace->chunks) {
        struct chunk *chunk = workspace->chunks;
        workspace->chunks = chunk->older;
        free(chunk);
    }
}

/* Capacities are powers of two, so the count alone says whether an array is full. */
void *workspace_room(struct workspace *workspace, void *items, size_t count, size_t size)
{
    if (!count)
        return workspace_allocate(workspace, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || count & (count - 1))
        return items;
    return memcpy(workspace_allocate(workspace, 2 * count, size), items, count * size);
}

struct definition {
    struct name name;
    void *value;
};

/* Returns the name's definition, or the empty place for it. The hash is FNV-1a, mixed once more. */
static struct definition *place_for(const struct dictionary *dictionary, struct name name)
{
    const uint64_t fnv_prime = 0x100000001b3U, golden_ratio = 0x9e3779b97f4a7c15U;
    uint64_t hash = name.scope;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * fnv_prime;
    for (hash = (hash * golden_ratio) >> 32;; hash++) {
        struct definition *place = &dictionary->definitions[hash % dictionary->capacity];
        if (!place->value ||
            (place->name.scope == name.scope && place->name.length == name.length &&
             memcmp(place->name.text, name.text, name.length) == 0))
            return place;
    }
}

void *dictionary_find(const struct dictionary *dictionary, struct name name)
{
    return dictionary->count ? place_for(dictionary, name)->value : NULL;
}

void dictionary_set(struct workspace *workspace, struct dictionary *dictionary, struct name name,
                    void *value)
{
    if (dictionary->count >= dictionary->capacity / 2) {
        struct dictionary old = *dictionary;
        dictionary->capacity =
            old.capacity ? DICTIONARY_GROWTH * old.capacity : FIRST_DICTIONARY_CAPACITY;
        dictionary->definitions =
            workspace_allocate(workspace, dictionary->capacity, sizeof *old.definitions);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.definitions[i].value)
                *place_for(dictionary, old.definitions[i].name) = old.definitions[i];
    }
    struct definition *place = place_for(dictionary, name);
    dictionary->count += !place->value;
    *place = (struct definition){name, value};
}
