/* The work that the core may ask of the device. See struct backend. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

bool hip_synchronize(struct call *call, bool whole_device);
bool hip_poison(struct call *call, struct device_span span, bool in_stream);
bool hip_read(struct call *call, struct device_span span, void *into);
void hip_release_memory(struct call *call, struct device_span span, bool is_pooled);
bool hip_mark(struct call *call, volatile uint32_t *where, uint32_t value);
uintptr_t hip_reserve(struct call *call, size_t size);
bool hip_map(struct call *call, struct device_span span);
bool hip_grant(struct call *call, struct device_span span, int device);
void hip_unmap(struct call *call, struct device_span span);
void hip_unreserve(struct call *call, struct device_span span);
/* The context has taken our own stream along. */
void hip_forget_device_ops(uintptr_t context);
