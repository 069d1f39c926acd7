/* CPython keeps its small objects in pools of its own, where malloc knows nothing of them. */
#pragma once

#include "core/heap/heap.h"

pool_reader python_object_at;
