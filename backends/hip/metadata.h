/* Reads the kernels of a code object through AMD's comgr, which the runtime has loaded. */
#pragma once

#include "core/kernels.h"

typedef void kernel_visitor(void *data, const struct kernel *kernel);

/* The image and its size are those of bundle_open. Returns false if it cannot be read. */
bool metadata_visit_kernels(const char *image, size_t size, kernel_visitor *visit, void *data);
