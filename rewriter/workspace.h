/* Memory that is freed all at once, and the way out of a job that cannot be done. */
#pragma once

#include "core/interface/checked_kernels.h"

#include <setjmp.h>

/* A workspace begins zeroed. Its owner sets `way_out` with setjmp before anything is allocated. */
struct workspace {
    struct chunk *chunks;
    jmp_buf *way_out;
    enum obstacle obstacle; /* why give_up was called */
};

/* Ends the job by a jump to `way_out`. */
_Noreturn void give_up(struct workspace *workspace, enum obstacle obstacle);
/* Returns zeroed memory, or gives up. So no caller tests for NULL. */
void *workspace_allocate(struct workspace *workspace, size_t count, size_t size);
char *workspace_text(struct workspace *workspace, const char *text, size_t length);
char *workspace_format(struct workspace *workspace, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));
void workspace_free(struct workspace *workspace);

#define NEW(workspace, type) ((type *)workspace_allocate(workspace, 1, sizeof(type)))

/* A growing array in a workspace. It begins zeroed. */
#define ARRAY(type)   \
    struct {          \
        type *items;  \
        size_t count; \
    }
/* Adds a zeroed item, and yields its address. Earlier items may move. */
#define GROW(workspace, array)                                                           \
    ((array).items =                                                                     \
         workspace_room(workspace, (array).items, (array).count, sizeof *(array).items), \
     &(array).items[(array).count++])
void *workspace_room(struct workspace *workspace, void *items, size_t count, size_t size);

#define EACH(item, array)                                  \
    for (__typeof__(*(array).items) *item = (array).items; \
         item && item < (array).items + (array).count; item++)

/* A hash table from a text and a number to a pointer. It begins zeroed. */
struct dictionary {
    struct definition *definitions;
    size_t count, capacity;
};
struct name {
    const char *text;
    size_t length;
    uintptr_t scope; /* keeps equal texts apart */
};

static inline struct name name_of_number(uintptr_t number)
{
    return (struct name){.text = "", .scope = number};
}
/* Returns NULL if the name has no value. */
void *dictionary_find(const struct dictionary *dictionary, struct name name);
/* The dictionary keeps a pointer to the name's text, and no copy. */
void dictionary_set(struct workspace *workspace, struct dictionary *dictionary, struct name name,
                    void *value);
