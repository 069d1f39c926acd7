/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"

#define views_judge framework_finalized
