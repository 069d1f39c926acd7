/* Does on the host what the scenarios' kernels (scenarios/kernels.h) do on a GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gpu_view {
    /* Where the stand-in can touch what a kernel calls this address, or NULL if it would fault. */
    char *(*reach)(uintptr_t address);
    uintptr_t constant; /* the address of constant_view */
};

/* The arguments are packed. Returns false on a fault. A kernel of another name does nothing. */
bool kernels_run(const char *name, const void *arguments, struct gpu_view gpu);
