/*
 * Finds a function in the loaded objects' own tables. dlsym and dladdr wait for the loader's lock,
 * which a thread holds while a plug-in's constructor runs, and that may be waiting for this thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct symbol_search {
    const char *name;
    const char *library; /* if set, only the object with this path or file name is searched */
    bool skips_spacesan; /* and all that comes before it, as RTLD_NEXT does */

    size_t count;             /* of the objects that define it */
    void *first;              /* NULL if only the loader can work its address out */
    bool is_in_first_objects; /* those that the process began with, which all code can see */
};

void symbol_tables_set_up(void);
void symbol_tables_search(struct symbol_search *search);
/* The path of the object that holds the address: "" for the program, and NULL if there is none. */
const char *symbol_tables_file_of(const void *address);
