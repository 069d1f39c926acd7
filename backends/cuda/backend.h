/* What the core may know of the CUDA back end, and ask of it. */
#pragma once

#include "core/interface/backend.h"

extern const struct backend cuda_backend;
