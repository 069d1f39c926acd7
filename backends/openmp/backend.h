/* What the core may know of the OpenMP back end, and ask of it. */
#pragma once

#include "core/interface/backend.h"

extern const struct backend openmp_backend;

/* The memory of all devices ends with the runtime, so the core takes it for one context's. */
#define OPENMP_CONTEXT ((uintptr_t)&openmp_backend)
