/* The sizes of CUDA arrays. */
#pragma once

#include "backends/cuda/driver.h"

/* Bytes in one element of an array, or 0 if the format has no simple size. */
size_t cuda_element_size(CUarray_format format, unsigned channels);
/* Bytes in all levels of a mipmap. A plain array has one level. */
size_t cuda_array_bytes(CUDA_ARRAY3D_DESCRIPTOR shape, unsigned levels);
