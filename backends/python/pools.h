/* CPython keeps its small objects in pools of its own, where malloc knows nothing of them. */
#pragma once

#include "core/heap.h"

/* The size is that from the address to the end of its object, or 0 if that is not live. */
object_sizer python_object_rest;
