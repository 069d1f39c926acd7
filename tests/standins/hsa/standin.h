/*
 * A stand-in for libhsa-runtime64.so.1, over which AMD's real HIP runtime runs without a GPU. It
 * has two gfx90a agents. Copies and fills are carried out; the GPU's own code is not, but
 * the scenarios' kernels are imitated.
 */
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DONE HSA_STATUS_SUCCESS
/* Answers a query whose last parameter is `value`. */
#define ANSWER(type, ...) (*(type *)value = (type)__VA_ARGS__, DONE)

enum { AGENT_CPU = 1, AGENT_FIRST_GPU, AGENT_LAST_GPU };
enum { POOL_FINE = 1, POOL_KERNEL_ARGUMENTS, POOL_COARSE, POOL_DEVICE, POOL_SHARED };
static const size_t device_memory_size = (size_t)4 << 30;

/* STANDIN_LARGE_BAR in the environment lets the host touch device memory. */
bool has_large_bar(void);
uint64_t nanoseconds(void);

void memory_set_up(void);
char *memory_allocate_on_device(size_t size);
/* Where the stand-in itself can touch what an agent calls this address. */
char *memory_alias(const void *address);
/* The same for a kernel, or NULL if it would fault. */
char *memory_reach_in_kernel(uintptr_t address);

struct signal {
    uint64_t kind; /* the runtime reads the value from where amd_signal_t has it */
    _Atomic int64_t value;
    struct queue *rings; /* if it is a doorbell */
};
#define SIGNAL(of) ((struct signal *)(of).handle)
hsa_signal_t signal_new(int64_t value);
bool signal_meets(int64_t value, hsa_signal_condition_t condition, int64_t other);
void signal_complete(hsa_signal_t signal);
void signals_start_thread(void);

/* Carries out packets until the queue is empty or has to wait. */
void queue_run(struct queue *queue);
void queues_run_all(void);

const char *loader_kernel_name(uint64_t kernel_object);
/* The address of the constant_view that was loaded with this kernel, or 0. */
uintptr_t loader_constant(uint64_t kernel_object);
/* The runtime copies and fills with kernels of its own. Returns false for any other. */
bool blit_run(const char *name, const uint64_t *arguments);
