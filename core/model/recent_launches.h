/* The most recent launches and their words, kept for the day that one faults. Needs the lock. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/pointer_scan.h"

struct recent_launch {
    struct work work; /* no moment if the launch failed */
    const struct backend *backend;
    uintptr_t graph; /* for a replay, whose words the graph has */
    uint64_t first_word;
    uint32_t word_count;
    bool has_breadcrumb;
};

/* Where the next launch's words go, so that they need not be copied. */
struct pointer_candidates recent_launches_room(void);
/* The words are none, or those in the room. */
void recent_launches_add(const struct call *call, const struct work *work,
                         const struct pointer_candidates *words, uintptr_t graph);
/* The launch of this moment, or NULL. */
struct recent_launch *recent_launch_at(uint64_t moment);
/* Oldest first. NULL past the last. */
const struct recent_launch *recent_launch_nth(size_t index);
/* None if newer words have taken their place. */
struct pointer_candidates recent_launch_candidates(const struct recent_launch *pending);
