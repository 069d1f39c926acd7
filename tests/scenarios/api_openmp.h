/* As much of the CUDA runtime as OpenMP can express. Macros, so that a call keeps its line. */
#pragma once

#include <omp.h>

enum { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };

#define DEVICE_UNLESS(on_host) ((on_host) ? omp_get_initial_device() : 0)

#define cudaSetDevice(device) (omp_get_num_devices() ? cudaSuccess : (exit(SKIPPED), 1))
#define cudaDeviceSynchronize() ((void)0)
#define cudaMalloc(address, size) (*(address) = omp_target_alloc(size, 0))
#define cudaFree(address) omp_target_free(address, 0)
#define cudaMemcpy(to, from, size, kind)                                                     \
    omp_target_memcpy(to, from, size, 0, 0, DEVICE_UNLESS((kind) == cudaMemcpyDeviceToHost), \
                      DEVICE_UNLESS((kind) == cudaMemcpyHostToDevice))

#define LAUNCH(kernel, stream, pointer, number)                    \
    do {                                                           \
        float *target_ = pointer;                                  \
        long number_ = number;                                     \
        _Pragma("omp target is_device_ptr(target_)") kernel##_body \
    } while (0)
#define fill_body                         \
    for (long i_ = 0; i_ < number_; i_++) \
        target_[i_] = 1;
#define poke_body target_[number_] = 1;
