/* Our own calls to LLVM's or GCC's OpenMP runtime. Make them without the lock. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DEFAULT_DEVICE = -1 };
enum openmp_runtime { RUNTIME_GCC, RUNTIME_LLVM };

/*
 * Finds LLVM's routines, unless GCC's are in use. Without this call, the first function below to be
 * used finds those of either.
 */
void openmp_bind_to_llvm(const char *runtime_file);
/* The offload device that a number means, or NO_DEVICE for the host. */
int openmp_device(int64_t number);
int openmp_default_device(void);
/* The same for a device clause, or its absence. */
int openmp_device_of_construct(enum openmp_runtime runtime, int64_t number);
int openmp_host_device(void);
bool openmp_is_present(uintptr_t host, int device);
/* 0 where the runtime is too old to say. */
uintptr_t openmp_mapped_address(uintptr_t host, int device);
/* NO_DEVICE stands for the host. */
bool openmp_copy(void *to, const void *from, size_t size, int to_device, int from_device);
/* 0 if it fails. */
uintptr_t openmp_allocate(size_t size, int device);
void openmp_free(uintptr_t address, int device);
bool openmp_associate(uintptr_t host, uintptr_t address, size_t size, int device);
void openmp_disassociate(uintptr_t host, int device);
/*
 * Waits for a list of dependences in GCC's format, and may run the program's tasks meanwhile. False
 * if the runtime is too old.
 */
bool openmp_await_dependences(void **dependences);
/* What the runtime does through CUDA or HIP is counted under its OpenMP name alone. */
void openmp_hide_plugins(void);

/* With unified shared memory, required or chosen on an APU, maps neither allocate nor copy. */
extern atomic_bool openmp_shares_memory;
