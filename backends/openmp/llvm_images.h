/* What the images of LLVM's compilers say of their regions. */
#pragma once

#include "core/interface/call.h"

/* The directive of the region with this entry, if flang has compiled it. Else NULL. */
const struct source *llvm_images_source_of(const void *entry);
