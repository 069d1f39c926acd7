/* Walks the objects of the process's heap, from pointer to pointer, without risk of a fault. */
#pragma once

#include "core/host.h"

struct object {
    uintptr_t start;
    size_t size;
    unsigned hops;
    /* For the walker's own use. */
    size_t parent_size;
    uintptr_t origin;
};

static inline bool walk_may_be_address(uintptr_t word)
{
    return word > UINT16_MAX && word >> 57 == 0;
}

struct walk;
typedef void word_visitor(void *data, const struct object *in, uintptr_t at, uintptr_t word);

/* A walk that queues at most this many objects, or NULL. These two need the engine's lock. */
struct walk *walk_begin(size_t capacity);
void walk_end(struct walk *walk);
/* Lets this many more objects into the queue, as far as the capacity goes. */
void walk_allow(struct walk *walk, size_t count);

/* Queues an object, unless it ever was with as few hops, or no more are allowed. */
void walk_add(struct walk *walk, struct object object);
bool walk_has_seen(const struct walk *walk, uintptr_t start);
/* The next object of the queue, or NULL. */
struct object *walk_next(struct walk *walk);
/* Calls the visitor with each word of the object that could be an address, and where it lies. */
void walk_words(struct walk *walk, const struct object *object, word_visitor *visit, void *data);
/* The aligned word at an address, or 0 if it cannot be read. */
uintptr_t walk_read(struct walk *walk, uintptr_t address);

/* Where the heap object would begin that the word points to, or 0. */
uintptr_t walk_object_at(const struct walk *walk, uintptr_t word);
/* The size of the object that begins there, or 0 if none does. */
size_t walk_object_size(struct walk *walk, uintptr_t start);
/* Adds the objects that an interpreter keeps in pools of its own. False if it is in none. */
typedef bool object_sizer(struct walk *walk, uintptr_t start, size_t *size);
void walk_know_pools(object_sizer *sizer);
