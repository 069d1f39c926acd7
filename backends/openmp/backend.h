/* What the core may know of the OpenMP back end, and ask of it. */
#pragma once

#include "core/interface/backend.h"

extern const struct backend openmp_backend;
