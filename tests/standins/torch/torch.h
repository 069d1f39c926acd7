/* What the scenarios ask of the stand-in for PyTorch. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL if the pool has reached its limit. */
float *torch_empty(size_t size);
float *torch_empty_pinned(size_t size);
void torch_delete(void *tensor);

void torch_set_stream(CUstream stream);
void torch_record_stream(void *tensor, CUstream stream);
void torch_use_private_pool(bool uses);
void torch_set_memory_fraction(double fraction);
/* As memory_stats counts them. */
size_t torch_allocated_blocks(void);
/* Has autograd's thread make a tensor, while the caller waits. */
float *torch_backward(size_t size);

#ifdef __cplusplus
}
#endif
