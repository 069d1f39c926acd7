/* Describes a copy to the core. Graph nodes hold the same descriptions as direct calls. */
#pragma once

#include "backends/hip/abi.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"

struct copy hip_describe_linear(void *to, const void *from, size_t size, hipMemcpyKind kind);
struct copy hip_describe_to_symbol(struct call *call, const void *symbol, const void *from,
                                   size_t size, size_t offset, hipMemcpyKind kind);
struct copy hip_describe_from_symbol(struct call *call, void *to, const void *symbol, size_t size,
                                     size_t offset, hipMemcpyKind kind);
struct copy hip_describe_3d(const hipMemcpy3DParms *description);
struct copy hip_describe_driver_3d(const void *description);
