/* What the hooks on LLVM's and GCC's OpenMP runtimes share. */
#pragma once

#include "backends/common/forward.h"
#include "core/interface/backend.h"

#include <stdatomic.h>

extern const struct backend openmp_backend;
extern const struct allocator openmp_allocator;

#define OPENMP_HOOK(result, absent, name, ...) \
    HOOK(openmp_backend, result, absent, 0, name, __VA_ARGS__)

enum { DEFAULT_DEVICE = -1 };

/* Finds the routines below, which else happens at their first use. */
void openmp_bind(void);
/* The offload device that a number means, or NO_DEVICE for the host. */
int openmp_device(int64_t number);
int openmp_default_device(void);
/* The same for a device clause, or its absence. */
int openmp_device_of_construct(int64_t number);
int openmp_host_device(void);
bool openmp_is_present(uintptr_t host, int device);
/* 0 where the runtime is too old to say. */
uintptr_t openmp_mapped_address(uintptr_t host, int device);
/* What the runtime does through CUDA or HIP is counted under its OpenMP name alone. */
void openmp_hide_plugins(void);

/* With unified shared memory, required or chosen on an APU, maps neither allocate nor copy. */
extern atomic_bool openmp_shares_memory;
