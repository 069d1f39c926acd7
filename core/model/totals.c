/* Holds the counters. */
#include "core/model/totals.h"

#include "core/base/compiler.h"

PER_PROCESS struct totals totals;
