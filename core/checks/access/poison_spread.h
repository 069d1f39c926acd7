/* A region computes with the poison of a fresh variable: uninitialized-read. Needs the lock. */
#pragma once

#include "core/model/variables.h"

/* After a region that has changed the variable. `uses` are all that the region was given. */
void poison_spread_note_region(const struct work *region, struct variable *variable,
                               const struct variable_use *use, const struct variable_use *uses,
                               size_t count);
/* After a download, whose bytes are the agreed ones by now. */
void poison_spread_check_download(const struct call *call, struct variable *variable,
                                  struct span bytes);
