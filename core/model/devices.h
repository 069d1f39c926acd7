/* What each GPU can reach. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/model/blocks.h"

#include <stdatomic.h>

enum { MOST_GPUS = 64 };

/* Call these two without the lock. The runtime is asked once. */
struct device_traits device_traits(struct call *call, int device);

/* These need the lock, and answer by what is known and by the option `rules`. */
/* False if either device is past MOST_GPUS. */
bool device_note_peer(int device, int peer, bool accessible);
bool device_has_peer(int device, int peer);
bool device_reads_pageable(int device);
bool device_reaches(const struct backend *backend, int device, const struct block *block);

/* A kernel has faulted, and that has been explained. A reset of the device clears it. */
extern atomic_bool device_faulted;
