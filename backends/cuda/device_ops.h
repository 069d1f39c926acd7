/* The work that the core may ask of the device. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"

extern const struct device_ops cuda_device_ops;

bool cuda_synchronize(struct call *call, bool whole_device);
/* Forgets the handles and the page of breadcrumbs that we had in a context which has ended. */
void cuda_forget_device_ops(uintptr_t context);
