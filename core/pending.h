/* The most recent launches and their words, kept for the day that one faults. Needs the lock. */
#pragma once

#include "core/findings.h"
#include "core/words.h"

struct pending {
    struct work work; /* no moment if the launch failed */
    const struct backend *backend;
    uintptr_t graph; /* for a replay, whose words the graph has */
    uint64_t first_word;
    uint32_t word_count;
    bool has_breadcrumb;
};

/* Where the next launch's words go, so that they need not be copied. */
struct words pending_room(void);
/* The words are none, or those in the room. */
void pending_add(const struct call *call, const struct work *work, const struct words *words,
                 uintptr_t graph);
/* The launch of this moment, or NULL. */
struct pending *pending_at(uint64_t moment);
/* Oldest first. NULL past the last. */
const struct pending *pending_nth(size_t index);
/* None if newer words have taken their place. */
struct words pending_words(const struct pending *pending);
