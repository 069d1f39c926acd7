/* Describes a launch to the core. Graph nodes hold the same descriptions as direct calls. */
#pragma once

#include "backends/hip/abi.h"
#include "core/interface/operations.h"

struct launch hip_describe_launch(const void *function, dim3 grid, dim3 block, size_t shared_bytes,
                                  void **arguments, void **extra);
