/*
 * Runs PTX on the host, for the stand-in driver. It shares no code with spacesan's own parser.
 * Its functions must be called one at a time.
 */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The global memory that kernels see. */
struct ptx_memory {
    char *(*reach)(uintptr_t address); /* NULL if a kernel would fault there */
    uintptr_t (*allocate)(size_t size, bool is_managed);
    void (*release)(uintptr_t address);
};

struct ptx_parameter {
    size_t offset, size;
};

struct ptx_kernel {
    const char *name;
    const struct ptx_parameter *parameters;
    size_t parameter_count, argument_bytes, shared_bytes, local_bytes;
    unsigned most_threads;
    const void *code;
};

struct ptx_launch {
    unsigned grid[3], block[3], shared_bytes;
    bool is_cooperative;
    char *arguments; /* packed */
};

enum { PTX_MESSAGE_SIZE = 300 };

/* Several files in one text are linked. If the text is wrong, it returns NULL and says why. */
struct ptx_module *ptx_load(const char *text, const struct ptx_memory *memory, char *message);
void ptx_unload(struct ptx_module *module);
const struct ptx_kernel *ptx_kernels(const struct ptx_module *module, size_t *count);
/* The address of a global or constant variable, or 0. */
uintptr_t ptx_variable(const struct ptx_module *module, const char *name, size_t *size);

/* Returns the kernel's fault, and says where it was. Aborts on a deadlock or an unknown opcode. */
CUresult ptx_run(const struct ptx_kernel *kernel, const struct ptx_launch *launch, char *message);

#ifdef __cplusplus
}
#endif
