/* Reads and replaces the virtual tables of C++ objects, as the Itanium ABI lays them out. */
#pragma once

#include <stdbool.h>

enum { NO_SLOT = -1, MOST_SLOTS = 256 };

/* A copy of an object's table, whose methods can be replaced. */
struct vtable {
    void *offset_to_top, *type_info;
    void *slots[MOST_SLOTS];
};

/* Whether the mangled name of the object's class contains the text. */
bool vtable_class_has(const void *object, const char *text);
/* The slot that holds the method, in a table that was found by its symbol. Either may be NULL. */
int vtable_slot_of(const void *table, const void *method);

void vtable_copy(struct vtable *copy, const void *object);
/* Returns the method that was in the slot. With NO_SLOT, does nothing and returns NULL. */
void *vtable_replace(struct vtable *copy, int slot, void *method);
/* From now on the object uses the copy, which must outlive it. Its class stays the same. */
void vtable_install(struct vtable *copy, void *object);
