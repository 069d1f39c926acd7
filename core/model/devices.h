/* What each GPU can reach, by the table of spaces, its hardware and its peers. Needs the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/model/blocks.h"

#include <stdatomic.h>

enum { MOST_GPUS = 64 };

static inline bool device_is_tracked(int device)
{
    return device >= 0 && device < MOST_GPUS;
}

/* What this back end has said of a tracked device, or NULL. See also device_traits. */
const struct device_traits *device_noted_traits(const struct backend *backend, int device);
void device_note_traits(const struct backend *backend, int device, struct device_traits traits);

/* False if either device is not tracked. */
bool device_note_peer(int device, int peer, bool accessible);
/* Changes whenever peer access does. */
uint64_t device_peers_version(void);
/* True if either device is not tracked. */
bool device_has_peer(int device, int peer);
/* Never under the portable rules, and only once the device's traits have been noted. */
bool device_reads_pageable(int device);
bool device_reaches(const struct backend *backend, int device, const struct block *block);

/* A kernel's fault has been explained. A reset clears it. It may be read without the lock. */
extern atomic_bool device_faulted;
