/* Nothing says how long a table is, so every read here is one that cannot fault. */
#include "backends/frameworks/pytorch/vtables.h"

#include "core/host/address_space.h"
#include "core/host/peek.h"

#include <stddef.h>
#include <string.h>

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word = 0;
    return peek(&word, address, sizeof word) ? word : 0;
}

/* An object points past its table's header, to the first slot. */
static uintptr_t table_of(const void *object)
{
    return word_at((uintptr_t)object) - offsetof(struct vtable, slots);
}

/* Takes what follows a short table too, up to the first page that cannot be read. */
static void read_table(struct vtable *copy, uintptr_t table)
{
    *copy = (struct vtable){0};
    for (size_t at = 0; at < sizeof *copy && peek((char *)copy + at, table + at, WORD);)
        at += WORD;
}

bool vtable_class_has(const void *object, const char *text)
{
    char name[1024];
    uintptr_t type_info = word_at(table_of(object) + offsetof(struct vtable, type_info));
    return peek_string(name, word_at(type_info + WORD), sizeof name) && strstr(name, text);
}

int vtable_slot_of(const void *table, const void *method)
{
    if (!table || !method)
        return NO_SLOT;
    struct vtable copy;
    read_table(&copy, (uintptr_t)table);
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        if (copy.slots[slot] == method)
            return slot;
    return NO_SLOT;
}

void vtable_copy(struct vtable *copy, const void *object)
{
    read_table(copy, table_of(object));
}

void *vtable_replace(struct vtable *copy, int slot, void *method)
{
    if (slot == NO_SLOT)
        return NULL;
    void *replaced = copy->slots[slot];
    copy->slots[slot] = method;
    return replaced;
}

void vtable_install(struct vtable *copy, void *object)
{
    __atomic_store_n((void ***)object, copy->slots, __ATOMIC_RELEASE);
}
