/* A buffer that a library such as MPI reads or writes by itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct message {
    uintptr_t start;
    size_t size;       /* from the first byte to the last */
    size_t bytes;      /* without the gaps between them; for a receive, the most that may come */
    bool is_displaced; /* its type holds addresses, so it may join several allocations */
    bool is_receive;
    bool is_of_collective;
    bool needs_host_access; /* the library says that it cannot use such device memory */
};

/* A message between its begin and its end. */
struct pending_message;
