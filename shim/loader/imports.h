/* The slots through which loaded files reach other files' functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct import {
    const char *name;
    const char *file; /* the path of the file that has the slot */
    void **slot;
    bool is_lazy;                       /* the slot may still lead to the loader */
    bool is_read_only;                  /* once the file is relocated */
    bool is_relocated;                  /* false while another thread is still loading the file */
    const struct loaded_object *object; /* these two are for import_library */
    size_t symbol;
};

/* Leaves out spacesan's own. The visitor must not load or unload anything. */
void imports_visit(void (*visit)(const struct import *import, void *data), void *data);
/* Only during the visit: the name of the library whose version of the symbol it asks for, or "". */
const char *import_library(const struct import *import);
/* Puts the wrapper in the slot, unless the slot leads to another function than the real one. */
void import_redirect(const struct import *import, void *real, void *wrapper);
