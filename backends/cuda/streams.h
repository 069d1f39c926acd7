/* Which stream a call means. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/call.h"

/* Notes the stream in the call, and whether it is being captured. */
void cuda_use_stream(struct call *call, CUstream stream);
