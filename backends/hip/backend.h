/* What the core may know of the HIP back end, and ask of it. */
#pragma once

#include "core/interface/backend.h"

extern const struct backend hip_backend;
