/* A forked child starts with all flags clear. */
#include "core/base/tracking_state.h"

#include "core/base/compiler.h"

PER_PROCESS struct tracking tracking;
