/* A region uses a variable that only the host has changed: stale-data. Needs the lock. */
#pragma once

#include "core/model/variables.h"

/* After a region, with the device's copy from before and after it. */
void stale_on_device_check(const struct work *region, struct variable *variable,
                           const struct variable_use *use, struct visits *visits,
                           bool changed_others);
void stale_on_device_note_upload(struct variable *variable, struct span bytes);
void stale_on_device_note_download(struct variable *variable, struct span bytes);
/* The mapping or the process ends, so the host's changes will never arrive. */
void stale_on_device_conclude(struct variable *variable);
