/* Reads a module's index in each thread's table of thread-local blocks. Safe in a handler. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Of the loader's entry at this address. 0 if it has none. */
size_t tls_id_of(uintptr_t link_map);
