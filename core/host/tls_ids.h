/* Reads a module's index in each thread's table of thread-local blocks. Safe in a handler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Takes the address of the loader's entry. Returns 0 if the module has no thread-locals. */
size_t tls_id_of(uintptr_t link_map);
