/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"
