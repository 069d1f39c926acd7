/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"

#define release_horizon request_checkpoint
