/* The slots through which loaded files reach other files' functions. */
#pragma once

#include <stdbool.h>

struct import {
    const char *name;
    void **slot;
    bool is_lazy;      /* the slot may still lead to the loader */
    bool is_read_only; /* once the file is relocated */
    bool is_relocated; /* false while another thread is still loading the file */
};

/* Leaves out spacesan's own. The visitor must not load or unload anything. */
void imports_visit(void (*visit)(const struct import *import, void *data), void *data);
/* Puts the wrapper in the slot, unless the slot leads to another function than the real one. */
void import_redirect(const struct import *import, void *real, void *wrapper);
