/* The work that the core may ask of the device. See struct backend. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

bool cuda_synchronize(struct call *call, bool whole_device);
bool cuda_poison(struct call *call, struct device_span span, bool in_stream);
bool cuda_read(struct call *call, struct device_span span, void *into);
void cuda_release(struct call *call, struct device_span span, bool is_pooled);
bool cuda_mark(struct call *call, volatile uint32_t *where, uint32_t value);
uintptr_t cuda_reserve(struct call *call, size_t size);
bool cuda_map(struct call *call, struct device_span span);
bool cuda_grant(struct call *call, struct device_span span, int device);
void cuda_unmap(struct call *call, struct device_span span);
void cuda_unreserve(struct call *call, struct device_span span);
/* The context has taken our own stream along. */
void cuda_forget_device_ops(uintptr_t context);
