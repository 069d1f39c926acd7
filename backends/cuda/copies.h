/* Describes a copy to the core. Graph nodes hold the same descriptions as direct calls. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

struct copy cuda_describe_copy(const CUDA_MEMCPY3D *description);
