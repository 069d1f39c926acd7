/* What each GPU can reach. */
#pragma once

#include "core/blocks.h"

enum { MOST_GPUS = 64 };

/* Call these two without the engine's lock. The runtime is asked once. */
struct device_traits device_traits(struct call *call, int device);
void device_set_peer(struct call *call, int peer, bool accessible);

/* These need the lock, and answer by what is known and by the option `rules`. */
bool device_has_peer(int device, int peer);
bool device_reads_pageable(int device);
bool device_reaches(const struct backend *backend, int device, const struct block *block);
