/* What a target region is given. These need the presence lock. */
#pragma once

#include "backends/openmp/items.h"
#include "core/interface/call.h"

/* We do not follow dependences, so a thread's regions all stand in one stream and never race. */
enum { ALL_REGIONS = STREAM_PER_THREAD };

/* A pointer on the device has been set to mapped memory, or a variable may hold one. */
void regions_note_attachment(void);
/* Tells the core of the launch, whose arguments are the device addresses of the items. */
void region_launch_locked(struct call *call, const struct construct *construct);
/* Sets construct->uses to the variables that the region can reach. */
void region_list_uses_locked(struct construct *construct);
