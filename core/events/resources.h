/* Superseded by events.h. */
#pragma once

#include "core/events/events.h"
#include "core/model/resources.h"
